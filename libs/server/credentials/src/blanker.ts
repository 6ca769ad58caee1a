import { REDACTED } from '#server/audit';
import { isJsonObject } from '#server/core';

/** The ways in which programs commonly repeat a value: as it is, inside JSON text, in a URL, and in base64. */
function formsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inAsciiJson = inJson.replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const inBase64 = Buffer.from(secret).toString('base64').replace(/=+$/, '');
  return [secret, inJson, inAsciiJson, encodeURIComponent(secret.toWellFormed()), inBase64];
}

/** Takes known values out of text and JSON. */
export class Blanker {
  private readonly forms: string[];

  constructor(secrets: Iterable<string>) {
    // The longest first, since one may hold another.
    this.forms = [...new Set([...secrets].flatMap(formsOf))].sort((a, b) => b.length - a.length);
  }

  text(text: string): string {
    // Cut first and joined last, so that no secret is looked for in the mark that stands for another.
    let pieces = [text];
    for (const form of this.forms)
      if (text.includes(form)) pieces = pieces.flatMap((piece) => piece.split(form));
    return pieces.join(REDACTED);
  }

  /** Takes a value of `parseExact`, and gives that same value if it holds no secret. */
  value(value: unknown): unknown {
    if (Array.isArray(value)) {
      const items = value.map((item) => this.value(item));
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    if (isJsonObject(value)) {
      const entries = Object.entries(value);
      const blanked = this.value(entries) as typeof entries;
      return blanked === entries ? value : Object.fromEntries(blanked);
    }
    // A secret of digits may come back as a number.
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    const blanked = this.text(text);
    return blanked === text ? value : blanked;
  }
}

import { textBlanker } from '#common/secrets';
import { isJsonObject } from '#server/core';

/** Takes known values out of text and parsed JSON. */
export class Blanker {
  readonly text: (text: string) => string;

  constructor(secrets: Iterable<string>) {
    this.text = textBlanker(secrets);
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

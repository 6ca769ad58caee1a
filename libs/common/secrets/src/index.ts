export const REDACTED = '[redacted]';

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

/** Gives a function that takes these values out of text. */
export function textBlanker(secrets: Iterable<string>): (text: string) => string {
  // The longest first, since one may hold another.
  const forms = [...new Set([...secrets].flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) => {
    // Cut first and joined last, so that no secret is looked for in the mark that stands for another.
    let pieces = [text];
    for (const form of forms) if (text.includes(form)) pieces = pieces.flatMap((piece) => piece.split(form));
    return pieces.join(REDACTED);
  };
}

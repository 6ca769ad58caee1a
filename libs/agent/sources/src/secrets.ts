import { mapScalars, textOf } from '#common/json-text';
import { textBlanker } from '#common/secrets';

/** Shorter values, such as `1` or `true`, are settings, and blanking them would damage ordinary text. */
const SHORTEST_SECRET = 8;

const longEnough = (values: Iterable<string>): string[] =>
  [...values].filter((value) => value.length >= SHORTEST_SECRET);

export const secretBlanker = (values: Iterable<string>): ((text: string) => string) =>
  textBlanker(longEnough(values));

/** Such as `postgres`. It may be a password, but in a schema or as a field's name it is a word. */
const isWord = (text: string): boolean => /^[a-z]{1,15}$/i.test(text);

/** The longest piece of a text that looks the same however it is escaped. */
const plainPieceOf = (text: string): string =>
  text.split(/[^\w.-]/).reduce((longest, piece) => (piece.length > longest.length ? piece : longest));

/** Blanks one set of secrets, in text and in JSON that stays text. */
export class Blanker {
  readonly text: (text: string) => string;
  private readonly secrets: string[];
  private readonly pieces: string[];

  constructor(values: Iterable<string>) {
    this.secrets = longEnough(values);
    this.text = textBlanker(this.secrets);
    this.pieces = this.secrets
      .flatMap((secret) => [secret, Buffer.from(secret).toString('base64')])
      .map(plainPieceOf);
  }

  /** Works on the values and not on their spelling, so the result is still JSON and no escape hides a secret. */
  json(json: string): string {
    if (!this.mayHoldOne(json)) return json;
    return mapScalars(json, (scalar, isName) => {
      if (!this.mayHoldOne(scalar)) return scalar;
      const text = textOf(scalar);
      if (text === undefined) return this.secrets.includes(scalar) ? `"${this.text(scalar)}"` : scalar;
      const blanked = isName && isWord(text) ? text : this.text(text);
      return blanked === text ? scalar : JSON.stringify(blanked);
    });
  }

  withoutWords(): Blanker {
    return new Blanker(this.secrets.filter((secret) => !isWord(secret)));
  }

  private mayHoldOne(json: string): boolean {
    for (const piece of this.pieces) if (json.includes(piece)) return true;
    return false;
  }
}

import { secretBlanker } from '#agent/sources';
import { mapScalars, textOf } from './json-text.js';

/** Such as `postgres`. It may be a password, but in a schema or as a field's name it is a word. */
const isWord = (text: string): boolean => /^[a-z]{1,15}$/i.test(text);

/** The longest piece of a secret that looks the same however it is escaped. */
const plainPieceOf = (secret: string): string =>
  secret.split(/[^\w.-]/).reduce((longest, piece) => (piece.length > longest.length ? piece : longest));

/** Blanks one set of secrets. */
export class Blanker {
  readonly text: (text: string) => string;
  private readonly pieces: string[];

  constructor(private readonly secrets: readonly string[]) {
    this.text = secretBlanker(secrets);
    this.pieces = secrets.filter((secret) => this.text(secret) !== secret).map(plainPieceOf);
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

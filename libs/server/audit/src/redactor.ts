import { REDACTED } from '#common/secrets';
import { clip, isJsonObject, KEY_KINDS } from '#server/core';

/** How much of a call's arguments, and of its result, the log keeps. */
export const PAYLOAD_CHARACTERS = 16 * 1024;

/** Text is redacted a little past the place where it is cut, so that the cut leaves no half of a secret. */
const LOOKAHEAD = 4096;

const SECRET_WORD =
  'passw(?:or)?d|passphrase|secret|token|authorization|cookie|credentials?|(?:api|access|private|signing|secret|agent)[_ -]?key';

/** `db_password` and `accessToken` name a secret. `max_tokens` and `tokenizer` do not. */
export const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|secrets|passwords)$`, 'i');

const TOKEN_SHAPES = [
  `(?:${KEY_KINDS.join('|')})_[0-9a-f]{48}`,
  String.raw`-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$)`,
  String.raw`\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|AIza)[\w-]{20,}`,
  String.raw`\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`,
  String.raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
].join('|');

/** Each keeps its first group, and loses what follows. */
const LABELLED_SECRETS = [
  /(\b(?:Bearer|Basic) )(?=[a-z]*[A-Z\d])[\w.~+/=-]{16,}/g,
  /(:\/\/[^\s:/@]{0,256}:)[^\s/@]{1,256}(?=@)/g,
  new RegExp(
    String.raw`((?:${SECRET_WORD})["']?[ \t]{0,8}[:=][ \t]{0,8}|--(?:[a-z]{1,20}-){0,3}(?:${SECRET_WORD}) +)` +
      String.raw`(?:(?:Bearer|Basic|token) )?(?:"[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)`,
    'gi',
  ),
];

/** Matches all JSON text that redaction could change, so that most payloads are stored without being walked. */
const SUSPECT = new RegExp(
  String.raw`${SECRET_WORD}|(?:${KEY_KINDS.join('|')}|gh[pousr]|pat|npm|hf|k_live|k_test)_|` +
    String.raw`(?:glpat|pypi|xox[a-z]|xapp|sk)-|AIza|AKIA|ASIA|eyJ|Bearer |Basic |:\/\/|\\[u/]`,
  'i',
);

interface Budget {
  characters: number;
}

/** Takes secrets out of what goes into the audit log, and caps its size. */
export class Redactor {
  private readonly shapes = new RegExp(TOKEN_SHAPES, 'g');
  private readonly secrets: string[];

  /** `secrets` are the server's own. Very short ones are passed over, since they would blank ordinary words. */
  constructor(secrets: (string | undefined)[]) {
    this.secrets = secrets.filter(
      (secret): secret is string => typeof secret === 'string' && secret.length >= 6,
    );
  }

  /** For a secret of the server's that is known only later. */
  add(secret: string): void {
    this.secrets.push(secret);
  }

  text(text: string, length = PAYLOAD_CHARACTERS): string {
    if (text.length <= length && !this.isSuspect(text)) return text;
    let clean = text.slice(0, length + LOOKAHEAD);
    const unread = text.length - clean.length;
    for (const secret of this.secrets) clean = clean.replaceAll(secret, REDACTED);
    clean = clean.replace(this.shapes, REDACTED);
    for (const pattern of LABELLED_SECRETS) clean = clean.replace(pattern, `$1${REDACTED}`);
    // Redaction shortens text, which must not draw the unchecked end of the lookahead into what is kept.
    const kept = unread > 0 ? Math.max(0, Math.min(length, clean.length - LOOKAHEAD)) : length;
    if (clean.length <= kept) return clean;
    return `${clean.slice(0, kept).toWellFormed()}…[cut from ${text.length} characters]`;
  }

  /** Takes a value with its JSON text, and gives JSON text. `secretFields` are those that a tool marks as secret. */
  json(value: unknown, json: string, secretFields: readonly string[] = []): string {
    if (json.length <= PAYLOAD_CHARACTERS && secretFields.length === 0 && !this.isSuspect(json)) return json;
    return JSON.stringify(this.walk(value, { characters: PAYLOAD_CHARACTERS }, secretFields));
  }

  private isSuspect(text: string): boolean {
    // In JSON, a secret with a quote or a backslash is spelled with escapes.
    return (
      SUSPECT.test(text) || this.secrets.some((secret) => text.includes(/["\\]/.test(secret) ? '\\' : secret))
    );
  }

  private walk(value: unknown, budget: Budget, secretFields: readonly string[] = []): unknown {
    if (typeof value === 'string') {
      // A long value leaves room for the fields after it: a file's path matters more than the rest of its content.
      const room = Math.max(64, Math.floor(budget.characters * 0.75));
      // Escapes take up room too: a control character is six characters of JSON.
      let length = room;
      while (JSON.stringify(value.slice(0, length)).length - 2 > room) length = Math.floor(length * 0.9);
      const text = this.text(value, length);
      budget.characters -= JSON.stringify(text).length;
      return text;
    }
    if (Array.isArray(value)) return this.walkArray(value, budget);
    if (isJsonObject(value)) return this.walkObject(value, budget, secretFields);
    const literal = JSON.stringify(value);
    budget.characters -= Math.min(literal.length, 400);
    return literal.length > 400 ? clip(literal, 400) : value;
  }

  private walkArray(items: unknown[], budget: Budget): unknown[] {
    const kept: unknown[] = [];
    for (const item of items) {
      if ((budget.characters -= 3) < 0) return [...kept, `…[cut from ${items.length} items]`];
      kept.push(this.walk(item, budget));
    }
    return kept;
  }

  private walkObject(
    object: Record<string, unknown>,
    budget: Budget,
    secretFields: readonly string[],
  ): object {
    const names = Object.keys(object);
    const kept: [string, unknown][] = [];
    for (const name of names) {
      if ((budget.characters -= 6) < 0) {
        kept.push(['…', `[cut from ${names.length} fields]`]);
        break;
      }
      const shownName = this.text(name, 256);
      budget.characters -= JSON.stringify(shownName).length;
      const isSecret = secretFields.includes(name) || SECRET_NAME.test(name.slice(-32));
      kept.push([shownName, this.walk(isSecret ? REDACTED : object[name], budget)]);
    }
    return Object.fromEntries(kept);
  }
}

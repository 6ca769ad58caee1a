import { unescape } from 'node:querystring';

const SECRET_NAME =
  /token(?!iz)|secret|passw|passphrase|credential|cookie|authorization|signature|apikey|(?:^|_)(?:key|pass|pwd|pat|auth|bearer|jwt|sig|dsn|webhook)s?(?:_|$)/;
/** `TOKEN_FILE` and `AUTH_MODE` speak of a secret, and hold none. */
const SETTING_NAME =
  /(?:^|_)max_|(?:^|_)(?:file|path|dir|folder|home|mode|type|method|name|user|username|email|host|region|id|version|sha|commit|scopes?|header|prefix|provider|enabled)$/;

/** `name=value`, `Name: value` or `"name":"value"`, inside a longer text. */
const PAIR = /(?<![\w-])([\w-]+)["']?\s?[=:]\s?["']?((?:(?:bearer|basic|token) )?[^\s"'&;,]+)/gi;
const URL_PASSWORD = /:\/\/([^\s/:@]*)(?::([^\s/]*))?@/g;

const URL_PATH = /https?:\/\/[^\s/]*([^\s?#"']*)/gi;

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toLowerCase();
/** A key in base64 may start with a slash too, but hardly with a folder's name. */
const isPath = (value: string): boolean => /^(?:[~.]{1,2}\/|\/[A-Z]?[a-z]+(?:\/|$))/.test(value);
const isUrl = (value: string): boolean => /^[a-z][\w+:]*:\/\//i.test(value);

/** Made by a machine: a UUID, or a long run in which letters and digits keep changing places. */
function looksRandom(value: string): boolean {
  if (/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i.test(value)) return true;
  const runs = value.match(/[a-z0-9]{16,}/gi) ?? [];
  return runs.some((run) => (run.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3);
}

/**
 * Sorts what a server is given. A bot must get a folder or `production` back as it is, so results lose only
 * the `certain` ones. Diagnostics can spare more, and lose the `possible` ones too.
 */
export class Secrets {
  readonly certain = new Set<string>();
  readonly possible = new Set<string>();

  /** A variable, header or query parameter. */
  addSetting(name: string, value: string): void {
    if (!isPath(value)) this.possible.add(value);
    this.judge(name, value);
    this.search(value);
  }

  /** What `${name}` stood for. The owner kept it out of the file, so anything but a plain setting counts. */
  addVariable(name: string, value: string): void {
    this.addSetting(name, value);
    const isPlain = /^(?:[a-z_ -]+|[\w@-]*[.:/-][\w@.:/ -]*|\d+)$/i.test(value) || isPath(value);
    if (!isPlain && !isUrl(value) && !SETTING_NAME.test(wordsOf(name))) this.certain.add(value);
  }

  addArguments(args: readonly string[]): void {
    args.forEach((argument, index) => {
      const option = /^--?([\w-]+)$/.exec(args[index - 1] ?? '')?.[1];
      if (option && !argument.startsWith('-')) this.judge(option, argument);
      this.search(argument);
    });
  }

  addUrl(url: URL): void {
    this.search(url.href);
    for (const [name, value] of url.searchParams) this.addSetting(name, value || name);
  }

  private judge(name: string, value: string): void {
    const words = wordsOf(name);
    const afterScheme = /^(?:bearer|basic|token) +(\S+)$/i.exec(value)?.[1];
    if (afterScheme) this.certain.add(afterScheme);
    const isSetting = SETTING_NAME.test(words) && !/session|secret_id/.test(words);
    // A URL is searched piece by piece.
    if (afterScheme || isSetting || isUrl(value) || isPath(value)) return;
    if (SECRET_NAME.test(words) || (looksRandom(value) && !/\s/.test(value))) this.certain.add(value);
  }

  private search(text: string): void {
    for (const [, user = '', password] of text.matchAll(URL_PASSWORD)) {
      // With its user, even a short password is long enough to be told from ordinary text.
      if (password) this.certain.add(`${user}:${password}@`).add(password).add(unescape(password));
      else this.judge('', user);
    }
    for (const [, path = ''] of text.matchAll(URL_PATH))
      for (const step of path.split('/')) this.judge('', step);
    // A URL's scheme would pass for a name, and hide the pairs of its query.
    for (const [, name = '', value = ''] of text.replace(/:\/\/[^\s?;"']*/g, ' ').matchAll(PAIR))
      this.judge(name, value);
  }
}

import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { CLI_CONFIG_DIR, CLI_LOGIN_FILE } from '#host/locations';
import { CliError } from '../failure.js';
import { readText, writePrivateFile } from '../files.js';

export const DEFAULT_URL = 'http://127.0.0.1:8420';

export interface Credentials {
  url: string;
  token: string;
  /** Of the server's key, when it is pinned. */
  fingerprint?: string;
}

export interface Login extends Credentials {
  /** True when `login` made the token. One that was handed to it may be in use elsewhere. */
  revokeOnLogout: boolean;
}

export function environment(
  name: 'GATEHOUSE_URL' | 'GATEHOUSE_TOKEN' | 'GATEHOUSE_FINGERPRINT',
): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function environmentUrl(): string | undefined {
  const url = environment('GATEHOUSE_URL');
  return url && parseServerUrl(url, 'GATEHOUSE_URL');
}

export function currentCredentials(): Credentials {
  const givenUrl = environmentUrl();
  const givenToken = environment('GATEHOUSE_TOKEN');
  if (givenToken) {
    return {
      url: givenUrl ?? readLogin()?.url ?? DEFAULT_URL,
      token: parseToken(givenToken, 'GATEHOUSE_TOKEN'),
    };
  }
  const login = readLogin();
  if (!login) {
    throw new CliError(
      'UNAUTHENTICATED',
      'You are not signed in. Run "gatehouse login", or set GATEHOUSE_TOKEN.',
    );
  }
  if (givenUrl && givenUrl !== login.url) {
    throw new CliError(
      'UNAUTHENTICATED',
      `You are signed in to ${login.url}, but GATEHOUSE_URL is ${givenUrl}. ` +
        'Run "gatehouse login" for that server, set GATEHOUSE_TOKEN, or unset GATEHOUSE_URL.',
    );
  }
  return login;
}

/** In one spelling, so that two can be compared. The error leaves the text out, since it may hold a secret. */
export function parseServerUrl(text: string, origin: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash)) {
    return url.origin + url.pathname.replace(/\/+$/, '');
  }
  throw new CliError(
    'INVALID_PARAM',
    `${origin} must be like https://gatehouse.example.com: http or https, with no user name, "?" or "#".`,
  );
}

export function parseToken(text: string, origin: string): string {
  if (/^[ -~]+$/.test(text.trim())) return text.trim();
  throw new CliError('INVALID_PARAM', `${origin} is empty, or holds characters that no token has.`);
}

export function readLogin(): Login | undefined {
  if (!existsSync(CLI_LOGIN_FILE)) return undefined;
  const text = readText(CLI_LOGIN_FILE);
  try {
    const { url, token, fingerprint, revokeOnLogout } = JSON.parse(text) as Partial<Login>;
    return {
      url: parseServerUrl(url ?? '', 'url'),
      token: parseToken(token ?? '', 'token'),
      fingerprint,
      revokeOnLogout: revokeOnLogout === true,
    };
  } catch {
    // The parser's own message would quote the token.
    throw new CliError(
      'UNAUTHENTICATED',
      `${CLI_LOGIN_FILE} is not UTF-8 JSON with a valid "url" and "token". Run "gatehouse login" to replace it.`,
    );
  }
}

/** A damaged login file must not stand in the way of replacing or removing it. */
export function readableLogin(): Login | undefined {
  try {
    return readLogin();
  } catch {
    return undefined;
  }
}

export async function saveLogin(login: Login): Promise<void> {
  mkdirSync(CLI_CONFIG_DIR, { recursive: true, mode: 0o700 });
  await writePrivateFile(CLI_LOGIN_FILE, `${JSON.stringify(login, null, 2)}\n`);
}

export function forgetLogin(): void {
  rmSync(CLI_LOGIN_FILE, { force: true });
}

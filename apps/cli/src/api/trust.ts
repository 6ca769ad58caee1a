import type { ClientRequest } from 'node:http';
import type { RequestOptions } from 'node:https';
import { defaultDataDir } from '#host/locations';
import { CliError } from '../failure.js';
import { environment, readableLogin } from './settings.js';

/** How to make a request to a server whose key is pinned. */
export interface Trust {
  options: RequestOptions;
  send(request: ClientRequest, body?: string): void;
}

/** The one given, else GATEHOUSE_FINGERPRINT, else that of this machine's own server, else that of the sign-in. */
export async function fingerprintFor(url: string, given?: string): Promise<string | undefined> {
  const written = given ?? environment('GATEHOUSE_FINGERPRINT');
  if (!url.startsWith('https:')) {
    if (written === undefined) return undefined;
    throw new CliError(
      'INVALID_PARAM',
      `A fingerprint can be checked only over https, and the address is ${url}.`,
    );
  }
  if (written === undefined) {
    const login = readableLogin();
    const { localFingerprint } = await import('#host/signing');
    return localFingerprint(defaultDataDir(), url) ?? (login?.url === url ? login.fingerprint : undefined);
  }
  const { FINGERPRINT_RULE, parseFingerprint } = await import('#host/pinning');
  const fingerprint = parseFingerprint(written);
  if (!fingerprint) throw new CliError('INVALID_PARAM', `The fingerprint ${FINGERPRINT_RULE}.`);
  return fingerprint;
}

/** Undefined when nothing is pinned, which leaves the check to the usual CAs. */
export async function trustIn(url: string, given?: string): Promise<Trust | undefined> {
  const fingerprint = await fingerprintFor(url, given);
  if (!fingerprint) return undefined;
  const { sendIfPinned } = await import('#host/pinning');
  return {
    options: { rejectUnauthorized: false, agent: false },
    send: (request, body) => sendIfPinned(request, fingerprint, body),
  };
}

export function withRemedy(error: NodeJS.ErrnoException): Error {
  if (error.code !== 'DEPTH_ZERO_SELF_SIGNED_CERT') return error;
  return new Error(
    'its certificate is self-signed. Pass the fingerprint that it prints at its start to "gatehouse login --fingerprint", ' +
      'or set GATEHOUSE_FINGERPRINT.',
  );
}

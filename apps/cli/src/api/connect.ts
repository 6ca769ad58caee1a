import { ApiClient } from '#common/api-client';
import { parseJson } from '../json.js';
import { currentCredentials } from './settings.js';
import { send, type StreamedResponse } from './transport.js';
import { trustIn } from './trust.js';

export type Client = ApiClient<StreamedResponse>;

const TIMEOUT_MS = 60_000;

export function clientFor(
  { fingerprint, ...server }: { url: string; token?: string; fingerprint?: string },
  timeoutMs = TIMEOUT_MS,
): Client {
  return new ApiClient({
    ...server,
    parse: parseJson,
    fetch: async (url, request) => send(url, request, timeoutMs, await trustIn(server.url, fingerprint)),
  });
}

/** A client for whoever is signed in. */
export function connect(timeoutMs?: number): Client {
  return clientFor(currentCredentials(), timeoutMs);
}

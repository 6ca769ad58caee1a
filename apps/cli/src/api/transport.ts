import http, { type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { HttpRequest, HttpResponse } from '#common/api-client';
import { type Trust, withRemedy } from './trust.js';

export interface StreamedResponse extends HttpResponse {
  /** Fails if the connection ends before the answer does. */
  body: AsyncIterable<Buffer>;
}

export const NO_TIMEOUT = 0;

/**
 * Stands in for `fetch`, which takes longer to load than the rest of a command takes to run, and gives up on an answer
 * after five minutes. `timeoutMs` is how long the server may stay silent.
 */
export async function send(
  url: string,
  request: HttpRequest,
  timeoutMs: number,
  trust?: Trust,
): Promise<StreamedResponse> {
  const { method, headers, body, signal } = request;
  const protocol = url.startsWith('https:') ? await import('node:https') : http;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = protocol.request(
      url,
      { method, headers, signal, timeout: timeoutMs, ...trust?.options },
      resolve,
    );
    if (timeoutMs !== NO_TIMEOUT) {
      outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer for ${timeoutMs / 1000} s`)));
    }
    outgoing.on('error', (error) => reject(withRemedy(error)));
    if (trust) trust.send(outgoing, body);
    else outgoing.end(body);
  });
  return {
    status: response.statusCode ?? 0,
    headers: { get: (name) => response.headers[name]?.toString() ?? null },
    text: () => text(response),
    body: response,
  };
}

import type { Agent } from 'node:http';
import { WebSocket } from 'ws';
import { INSTANCE_HEADER, LINK_LIMITS, LINK_PATH, SUBPROTOCOL } from '#common/protocol';
import { sendIfPinned } from '#host/pinning';
import { createInstance } from './instance.js';

export interface DialOptions {
  /** The server's public URL, with no final slash. */
  url: string;
  key: string;
  /** PEM certificates to trust for the server, in place of the public ones. */
  ca?: string;
  /** Of the one key that the server may show. Its certificate's issuer and names then count for nothing. */
  fingerprint?: string;
  proxy?: URL;
  handshakeTimeoutMs: number;
  subprotocol?: string;
}

export async function createDialer(options: DialOptions): Promise<() => WebSocket> {
  const { fingerprint } = options;
  const instance = createInstance();
  const agent = options.proxy && (await tunnel(options.proxy, options));
  return () =>
    new WebSocket(options.url + LINK_PATH, options.subprotocol ?? SUBPROTOCOL, {
      headers: { authorization: `Bearer ${options.key}`, [INSTANCE_HEADER]: instance() },
      agent,
      ca: options.ca,
      ...(fingerprint && {
        rejectUnauthorized: false,
        finishRequest: (request) => sendIfPinned(request, fingerprint),
      }),
      followRedirects: false,
      perMessageDeflate: false,
      maxPayload: LINK_LIMITS.messageBytes,
    });
}

/** Loaded on demand, since most agents have no proxy. */
async function tunnel(proxy: URL, { ca, handshakeTimeoutMs }: DialOptions): Promise<Agent> {
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const { rootCertificates } = await import('node:tls');
  return new HttpsProxyAgent(proxy, {
    // Frees the socket of a proxy that never answers. `ws` clears the timeout once the link is up.
    timeout: handshakeTimeoutMs,
    ca: ca === undefined ? undefined : [...rootCertificates, ca],
  });
}

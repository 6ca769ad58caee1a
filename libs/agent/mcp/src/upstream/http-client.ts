import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import tls from 'node:tls';
import { proxyFor } from '#agent/config';
import type { Endpoint } from '../settings/server-settings.js';

/** Below the 5 s after which most servers close an idle connection, so that no call is sent into a closing one. */
const IDLE_MS = 3000;
/** A machine that vanishes closes no connection, and only TCP's own probes notice. */
const KEEP_ALIVE_MS = 30_000;

/** No connection was made, so no byte of the request reached the server. */
export class Unreachable extends Error {}

/** Node's `fetch` takes neither a proxy nor a CA, ends a stream that is quiet for five minutes, and hides how far it got. */
export class HttpClient {
  private agent: Promise<http.Agent> | undefined;
  private readonly ca: string[] | undefined;

  constructor(private readonly endpoint: Endpoint) {
    // Node 20 cannot list the certificates that NODE_EXTRA_CA_CERTS added.
    const trusted =
      'getCACertificates' in tls ? tls.getCACertificates : (): string[] => [...tls.rootCertificates];
    this.ca = endpoint.ca === undefined ? undefined : [...trusted(), endpoint.ca];
  }

  async request(url: URL, init: RequestInit, body: string | undefined): Promise<IncomingMessage> {
    // The SDK follows redirects within the origin, and from http to https on the same host, which is another one.
    if (url.origin !== new URL(this.endpoint.url).origin)
      throw new Unreachable(`it redirects to ${url.origin}. If that is the server, use it as the url`);
    const agent = await (this.agent ??= this.createAgent(url)).catch((error: unknown) => {
      throw new Unreachable((error as Error).message);
    });
    const headers = { 'user-agent': 'gatehouse-agent', ...Object.fromEntries(new Headers(init.headers)) };
    const isSecure = url.protocol === 'https:';
    return new Promise((resolve, reject) => {
      const options = { method: init.method, headers, agent, ca: this.ca, signal: init.signal ?? undefined };
      const request = (isSecure ? https : http).request(url, options, resolve);
      let isConnected = false;
      request.once('socket', (socket) => {
        socket.setKeepAlive(true, KEEP_ALIVE_MS);
        const isShaking = socket instanceof tls.TLSSocket && !request.reusedSocket;
        if (!isShaking && !socket.connecting) isConnected = true;
        else socket.once(isShaking ? 'secureConnect' : 'connect', () => (isConnected = true));
      });
      request.on('error', (error: NodeJS.ErrnoException) => {
        const isUnreachable = !isConnected && !init.signal?.aborted;
        reject(isUnreachable ? new Unreachable(error.message || error.code) : error);
      });
      request.end(body);
    });
  }

  close(): void {
    this.agent?.then((agent) => agent.destroy()).catch(() => undefined);
  }

  private async createAgent(url: URL): Promise<http.Agent> {
    const options = { keepAlive: true, timeout: IDLE_MS, ca: this.ca };
    const proxy = proxyFor(url, process.env);
    const isSecure = url.protocol === 'https:';
    if (!proxy) return new (isSecure ? https : http).Agent(options);
    return isSecure
      ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options)
      : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
  }
}

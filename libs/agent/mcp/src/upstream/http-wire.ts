import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { Interrupted, Refusal } from '#agent/sources';
import { valueOf } from '#common/json-text';
import type { Endpoint } from '../settings/server-settings.js';
import type { Approach } from './connector.js';
import { withoutOurAnswers } from './event-stream.js';
import { HttpClient, Unreachable } from './http-client.js';
import { Failed, MESSAGE_BYTES, type Request, tooLarge, Undelivered } from './requests.js';
import type { Wire, WireOwner } from './wire.js';

const GOODBYE_MS = 1000;
const RESUMING = {
  initialReconnectionDelay: 250,
  maxReconnectionDelay: 5000,
  reconnectionDelayGrowFactor: 1.5,
  maxRetries: 5,
};
const BODILESS = [204, 205, 304];
/** The transport follows these within the origin, and fails the request otherwise. */
const FOLLOWED = [307, 308];
const BLAMES_SESSION =
  /session.?id|not initialized|(?:invalid|unknown) session|unsupported protocol version/i;
/** Some servers turn a tool's own failure into a status, and that call must not be sent again. */
const REACHED_THE_TOOL = /"result"\s*:|"code"\s*:\s*-3260[23]/;

/** In the order of the specification's advice, with one step more for servers that stumble over a 2026 request. */
export function approachesTo(endpoint: Endpoint): Approach[] {
  const by = (transport: Endpoint['transport'], opening: Approach['opening']): Approach => ({
    createWire: (owner) => new HttpWire({ ...endpoint, transport }, owner),
    opening,
  });
  const older = by('sse', 'initialize');
  return endpoint.transport === 'sse' ? [older] : [by('http', 'discover'), by('http', 'initialize'), older];
}

const broken = (how: string): Interrupted =>
  new Interrupted('lost', `The MCP server ${how} during the call.`);

/**
 * Either of the SDK's HTTP transports, which see to sessions, redirects and resuming. They take and give objects, so
 * the text of our own requests and of their answers is exchanged beneath them, in their `fetch`.
 */
class HttpWire implements Wire {
  readonly output = '';
  readonly outlivesLoss = true;
  readonly transport: Transport;
  private readonly http: HttpClient;
  private readonly outgoing = new Map<number, { message: string; hangUp: AbortController }>();
  private hasHadStream = false;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly owner: WireOwner,
  ) {
    this.http = new HttpClient(endpoint);
    const url = new URL(endpoint.url);
    const options = {
      fetch: (to: string | URL, init: RequestInit = {}): Promise<Response> => this.fetch(new URL(to), init),
      requestInit: { headers: endpoint.headers },
    };
    this.transport =
      endpoint.transport === 'sse'
        ? // eslint-disable-next-line @typescript-eslint/no-deprecated -- servers of 2024-11-05 have no other
          new SSEClientTransport(url, options)
        : new StreamableHTTPClientTransport(url, { ...options, reconnectionOptions: RESUMING });
  }

  send(id: number, message: string, { method, mirror }: Request): void {
    const { requests } = this.owner;
    const hangUp = new AbortController();
    this.outgoing.set(id, { message, hangUp });
    const version =
      requests.envelope &&
      this.transport instanceof StreamableHTTPClientTransport &&
      this.transport.protocolVersion;
    // The transport makes its headers from this, and its body from `toJSON`, by which `fetch` finds the real one.
    const params = { name: mirror?.name, _meta: version ? { [PROTOCOL_VERSION_META_KEY]: version } : {} };
    const outline: JSONRPCRequest = { jsonrpc: '2.0', id, method, params };
    Object.defineProperty(outline, 'toJSON', { value: () => id });
    const onRequestStreamEnd = (): void => requests.fail(id, broken('ended its answer early'));
    this.transport
      .send(outline, { requestSignal: hangUp.signal, headers: mirror?.headers, onRequestStreamEnd })
      .catch(() => requests.fail(id, broken('was lost')));
    requests.whenSettled(id, () => this.outgoing.delete(id));
  }

  abandon(id: number): void {
    this.outgoing.get(id)?.hangUp.abort();
  }

  async close(): Promise<void> {
    const { transport } = this;
    if (transport instanceof StreamableHTTPClientTransport && transport.sessionId) {
      const goodbye = transport.terminateSession().catch(() => undefined);
      await Promise.race([goodbye, sleep(GOODBYE_MS, undefined, { ref: false })]);
    }
    await transport.close();
    this.http.close();
  }

  private async fetch(url: URL, init: RequestInit): Promise<Response> {
    const { owner } = this;
    const written = init.body as string | undefined;
    const id = Number(written);
    const body = Number.isNaN(id) ? written : this.outgoing.get(id)?.message;
    if (written && !body) throw new Error('The request was given up.');
    try {
      const response = await this.http.request(url, init, body);
      return await this.read(response, id, init);
    } catch (error) {
      if (error instanceof Unreachable) {
        const hint = /certificate/.test(error.message) ? ' For a private CA, set ca_file.' : '';
        this.reject(id, `The server cannot be reached: ${error.message}.${hint}`);
      } else if (!init.signal?.aborted) owner.doubt();
      throw error;
    }
  }

  /** `id` is NaN for a request of the SDK's. */
  private async read(response: IncomingMessage, id: number, init: RequestInit): Promise<Response> {
    const { requests } = this.owner;
    const { statusCode: status = 0 } = response;
    const headers = new Headers();
    for (const [name, value] of Object.entries(response.headers)) headers.set(name, String(value));
    const isOk = status >= 200 && status < 300;
    if (isOk && /^text\/event-stream/i.test(headers.get('content-type') ?? ''))
      return new Response(this.readEvents(response, id, init), { status: 200, headers });

    const text = await textWithin(response, MESSAGE_BYTES);
    if (text === undefined) requests.fail(id, tooLarge());
    else if (!isOk) this.readRefusal(status, text, id, init);
    else if (this.outgoing.has(id)) {
      requests.receive(text, () => undefined);
      if (this.endpoint.transport === 'http')
        requests.fail(id, broken('sent something that is no MCP answer'));
      return new Response(null, { status: 202 });
    }
    // An error page says nothing that its status does not.
    const shown = isOk || valueOf(text ?? '') ? text : `HTTP ${status} ${response.statusMessage ?? ''}`;
    return new Response(BODILESS.includes(status) ? null : shown, { status, headers });
  }

  private readEvents(response: IncomingMessage, id: number, init: RequestInit): ReadableStream {
    const { owner } = this;
    const isAnswered = (): boolean => id > 0 && !owner.requests.has(id);
    const isStanding = init.method !== 'POST';
    this.hasHadStream ||= isStanding;
    response.on('close', () => {
      if (init.signal?.aborted) return;
      if (this.endpoint.transport === 'sse') {
        owner.lose('The server closed its event stream.');
        owner.requests.end(broken('was lost'));
      } else if (isStanding || !response.complete) owner.doubt();
    });
    return withoutOurAnswers(response, owner.requests, isAnswered);
  }

  private readRefusal(status: number, text: string, id: number, init: RequestInit): void {
    const { requests } = this.owner;
    const isOurs = this.outgoing.has(id);
    // A server need not offer the stream that a GET asks for, and may refuse it in any way.
    const isNeeded = init.method === 'POST' || this.endpoint.transport === 'sse';
    if ((isNeeded || this.hasHadStream) && this.needsNewHandshake(status, text, init))
      this.reject(id, 'The server has forgotten the session.');
    else if (isNeeded && (status === 401 || (status === 403 && !isOurs))) {
      this.owner.lose(
        `The server refused the agent with HTTP ${status}. Check its headers. OAuth is not supported.`,
      );
      requests.fail(
        id,
        new Refusal('AGENT_NOT_CONNECTED', "The MCP server refused the agent's credentials."),
      );
    } else if (status === 429)
      requests.fail(id, new Refusal('RATE_LIMITED', 'The MCP server is busy. Try again shortly.'));
    else if (isOurs && !FOLLOWED.includes(status)) {
      requests.receive(text, () => undefined);
      const rejection = new Failed(`The MCP server rejected the call with HTTP ${status}.`);
      requests.fail(id, status >= 400 && status < 500 ? rejection : broken(`answered HTTP ${status}`));
    }
  }

  /** The specification says 404 for a forgotten session, but servers that follow the SDK's examples say 400. */
  private needsNewHandshake(status: number, text: string, init: RequestInit): boolean {
    if (REACHED_THE_TOOL.test(text)) return false;
    const blamesSession = status === 400 && BLAMES_SESSION.test(text);
    // An older server may have taken the place of a stateless one.
    if (this.owner.requests.envelope) return blamesSession;
    const hasSession =
      this.endpoint.transport === 'sse'
        ? init.method === 'POST'
        : new Headers(init.headers).has('mcp-session-id');
    return hasSession && (status === 404 || blamesSession);
  }

  private reject(id: number, cause: string): void {
    this.owner.lose(cause);
    this.owner.requests.fail(id, new Undelivered(cause));
  }
}

/** Undefined if the body is larger. */
async function textWithin(response: IncomingMessage, limit: number): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

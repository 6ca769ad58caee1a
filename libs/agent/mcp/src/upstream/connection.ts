import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/client';
import { Interrupted } from '#agent/sources';
import manifest from '#package' with { type: 'json' };
import { type Request, Requests } from './requests.js';
import type { Wire, WireOwner } from './wire.js';

const CLIENT_INFO = { name: 'gatehouse-agent', version: manifest.version };
const CAPABILITIES = {};
const RELISTEN_MS = 1000;

/** `initialize` opens the revisions up to 2025, and `discover` tries 2026-07-28 before it falls back to that. */
export type Opening = 'initialize' | 'discover';

/** One handshake with a server, and all that follows from it. */
export class Connection implements WireOwner {
  readonly requests: Requests;
  readonly wire: Wire;
  /** Why it is of no more use. */
  loss: string | undefined;
  onLost: ((cause: string) => void) | undefined;
  onToolsChanged: (() => void) | undefined;
  /** Resolves once it has been closed, and its process has gone. */
  readonly closed: Promise<void>;
  private markClosed: ((closing: Promise<void>) => void) | undefined;
  private readonly client = new Client(CLIENT_INFO, { capabilities: CAPABILITIES });
  private isOpen = false;
  private isProbing = false;

  constructor(
    createWire: (owner: WireOwner) => Wire,
    private readonly patienceMs: number,
  ) {
    this.closed = new Promise((resolve) => (this.markClosed = resolve));
    this.requests = new Requests({
      send: (id, message, request): void => this.wire.send(id, message, request),
      abandon: (id, request): void => this.abandon(id, request),
    });
    this.wire = createWire(this);
    this.client.setNotificationHandler('notifications/tools/list_changed', () => this.onToolsChanged?.());
  }

  /** Whether it speaks 2026-07-28, where each request says who it is. */
  get isStateless(): boolean {
    return this.requests.envelope !== '';
  }

  async open(opening: Opening): Promise<void> {
    const { client } = this;
    client.setVersionNegotiation({ mode: opening === 'discover' ? 'auto' : 'legacy' });
    await this.unlessLost(client.connect(this.wire.transport, { timeout: 2 * this.patienceMs }));
    this.isOpen = true;
    if (client.getProtocolEra() !== 'modern') return;
    this.requests.envelope = JSON.stringify({
      [PROTOCOL_VERSION_META_KEY]: client.getNegotiatedProtocolVersion(),
      [CLIENT_INFO_META_KEY]: CLIENT_INFO,
      [CLIENT_CAPABILITIES_META_KEY]: CAPABILITIES,
    }).slice(1, -1);
    if (client.getServerCapabilities()?.tools?.listChanged) void this.listen();
  }

  lose(cause: string): void {
    if (this.loss !== undefined) return;
    this.loss = cause;
    this.onLost?.(cause);
    if (this.isOpen && this.wire.outlivesLoss && this.requests.ids.length > 0)
      this.requests.onIdle = (): void => void setImmediate(() => void this.close());
    else void this.close();
  }

  /** Asks for any sign of life. A server that is stuck in a call that nobody waits for would fail all later ones. */
  doubt(): void {
    if (this.isProbing || !this.isOpen || this.loss !== undefined) return;
    this.isProbing = true;
    const method = this.isStateless ? 'server/discover' : 'ping';
    const { id, answer } = this.requests.send({ method, params: '', timeoutMs: this.patienceMs });
    void answer
      .catch((error: unknown) => {
        const isSilent = error instanceof Interrupted && error.reason === 'timeout';
        // A server that takes one call at a time may be busy with one that is still wanted.
        if (isSilent && !this.requests.ids.some((other) => other < id))
          this.lose(`The server answered nothing for ${this.patienceMs / 1000} s.`);
      })
      .finally(() => (this.isProbing = false));
  }

  close(): Promise<void> {
    const { markClosed } = this;
    this.markClosed = undefined;
    this.loss ??= 'The connection was closed.';
    markClosed?.(this.shut());
    return this.closed;
  }

  private async shut(): Promise<void> {
    this.requests.end(new Interrupted('lost', 'The MCP server was lost during the call.'));
    await this.wire.close();
    await this.client.close();
  }

  /** The SDK's transports do not all notice that they were closed while they opened. */
  private async unlessLost(work: Promise<void>): Promise<void> {
    await Promise.race([work, this.closed]);
    if (this.loss !== undefined) throw new Error(this.loss);
  }

  private abandon(requestId: number, request: Request): void {
    this.wire.abandon(requestId, request);
    // Over HTTP, revision 2026-07-28 cancels by hanging up.
    if (!(this.isStateless && this.wire.transport.hasPerRequestStream))
      this.client
        .notification({ method: 'notifications/cancelled', params: { requestId } })
        .catch(() => undefined);
    if (request.method === 'tools/call') queueMicrotask(() => this.doubt());
  }

  /** A 2026 server reports changes only to a subscriber, and whatever changed between two subscriptions is lost. */
  private async listen(): Promise<void> {
    for (let pause = RELISTEN_MS; this.loss === undefined; pause = Math.min(2 * pause, 60 * RELISTEN_MS)) {
      const subscription = await this.client.listen({ toolsListChanged: true }).catch(() => undefined);
      if (subscription) {
        this.onToolsChanged?.();
        await subscription.closed;
        pause = RELISTEN_MS;
      }
      this.doubt();
      await sleep(pause, undefined, { ref: false });
    }
  }
}

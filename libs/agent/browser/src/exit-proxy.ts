import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { describeFailure, errorCode } from '#agent/builtins';
import { Refusal } from '#agent/sources';
import type { Reach } from './reach.js';

// RFC 1928, as far as Chromium speaks it: no authentication, CONNECT alone, and every host given as a name.
const VERSION = 5;
const CONNECT_BY_NAME = Buffer.from([VERSION, 1, 0, 3]);
const NO_AUTHENTICATION = Buffer.from([VERSION, 0]);
const reply = (status: number): Buffer => Buffer.from([VERSION, status, 0, 1, 0, 0, 0, 0, 0, 0]);
const [GRANTED, FAILED] = [reply(0), reply(1)];

const MAX_CONNECTIONS = 256;
const MAX_PROBLEMS = 8;
const SET_UP_MS = 20_000;

async function take(socket: Socket, bytes: number, signal: AbortSignal): Promise<Buffer> {
  for (;;) {
    const chunk = socket.read(bytes) as Buffer | null;
    if (chunk?.length === bytes) return chunk;
    if (chunk) throw new Error('The request is cut short.');
    await once(socket, 'readable', { signal });
  }
}

async function readRequest(client: Socket, signal: AbortSignal): Promise<{ host: string; port: number }> {
  const [version, methods = 0] = await take(client, 2, signal);
  if (version !== VERSION) throw new Error('This is not SOCKS 5.');
  await take(client, methods, signal);
  client.write(NO_AUTHENTICATION);
  const head = await take(client, 5, signal);
  if (!head.subarray(0, 4).equals(CONNECT_BY_NAME)) throw new Error('This is not a request of Chromium.');
  const length = head.readUInt8(4);
  const target = await take(client, length + 2, signal);
  return { host: target.toString('latin1', 0, length), port: target.readUInt16BE(length) };
}

/**
 * The only way out of one browser context. Checking connections, and not requests, leaves nothing to overlook:
 * redirects, frames, workers, WebSockets and WebRTC relays all need one.
 */
export class ExitProxy {
  private readonly server = createServer({ noDelay: true }, (client) => void this.serve(client));
  private readonly clients = new Set<Socket>();
  private readonly problems = new Set<string>();

  constructor(private readonly reach: Reach) {
    this.server.maxConnections = MAX_CONNECTIONS;
  }

  /** Gives its URL. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    // Failing to accept one connection fails one request.
    this.server.on('error', () => undefined);
    return `socks5://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Why connections were refused or failed since the last time that this was asked. The browser is not told. */
  takeProblems(): string[] {
    const problems = [...this.problems];
    this.problems.clear();
    return problems;
  }

  close(): void {
    this.server.close();
    for (const client of this.clients) client.destroy();
  }

  private async serve(client: Socket): Promise<void> {
    const stop = new AbortController();
    const deadline = setTimeout(() => stop.abort(), SET_UP_MS);
    this.clients.add(client);
    client.on('error', () => undefined);
    client.on('close', () => {
      this.clients.delete(client);
      stop.abort();
    });
    try {
      const { host, port } = await readRequest(client, stop.signal);
      const upstream = await this.dial(host, port, stop.signal).catch((error: unknown) => {
        if (!client.destroyed) this.note(host, port, error);
        throw error;
      });
      clearTimeout(deadline);
      client.write(GRANTED);
      await Promise.allSettled([pipeline(client, upstream), pipeline(upstream, client)]);
    } catch {
      clearTimeout(deadline);
      client.end(FAILED, () => client.destroy());
    }
  }

  /** Connects to the very addresses that were checked, so a second look-up cannot answer otherwise. */
  private async dial(host: string, port: number, signal: AbortSignal): Promise<Socket> {
    this.reach.requireHost(host, port);
    const addresses = await lookup(/\.localhost\.?$/.test(host) ? 'localhost' : host, { all: true });
    for (const { address } of addresses) this.reach.requireAddress(address, port);
    signal.throwIfAborted();
    const upstream = connect({
      host,
      port,
      noDelay: true,
      autoSelectFamily: true,
      lookup: (_name, _options, found) => process.nextTick(found, null, addresses),
    });
    upstream.on('error', () => undefined);
    try {
      await once(upstream, 'connect', { signal });
      return upstream;
    } catch (error) {
      upstream.destroy();
      throw error;
    }
  }

  private note(host: string, port: number, error: unknown): void {
    if (this.problems.size >= MAX_PROBLEMS) return;
    const cause = describeFailure(error instanceof AggregateError ? error.errors[0] : error);
    const why = errorCode(error) === 'ENOTFOUND' ? 'no such host' : (cause ?? 'no answer');
    this.problems.add(
      error instanceof Refusal ? `Blocked: ${error.message}` : `Could not reach ${host}:${port}: ${why}`,
    );
  }
}

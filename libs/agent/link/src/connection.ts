import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import {
  type AgentFrame,
  CLOSE,
  decodeMessage,
  type FrameOf,
  FrameSender,
  LINK_LIMITS,
  ProtocolError,
  type ServerFrame,
  serverFrame,
} from '#common/protocol';
import type { Offering } from '#agent/sources';
import { Calls, RESULT_BACKLOG_BYTES } from './calls.js';
import type { Ending, LinkEvent } from './events.js';
import { endingOfClose, endingOfError, endingOfResponse } from './failures.js';

const GOING_AWAY = 1001;
const GOODBYE_MS = 2000;

export interface ConnectionOptions {
  key: string;
  host: FrameOf<'register'>['host'];
  sources: Offering;
  /** From dialling to `welcome`. */
  handshakeTimeoutMs: number;
  onEvent(event: LinkEvent): void;
}

/** One socket, from its handshake to its end. */
export class Connection {
  readonly ended: Promise<Ending>;
  private ending: Ending | undefined;
  private welcomedAt: number | undefined;
  private tcp: Socket | undefined;
  /** First the handshake's deadline, then that of silence, and last that of the goodbye. */
  private timer: NodeJS.Timeout;
  private readonly sender = new FrameSender<AgentFrame>((message) => this.write(message));
  private readonly calls: Calls;

  constructor(
    private readonly socket: WebSocket,
    private readonly options: ConnectionOptions,
  ) {
    this.calls = new Calls({
      sources: options.sources,
      key: options.key,
      send: (frame, ...bodies) => this.sender.send(frame, ...bodies),
      backlog: () => socket.bufferedAmount,
      onSourceFailed: (tool, error) => options.onEvent({ type: 'sourceFailed', tool, error }),
    });
    this.timer = setTimeout(
      () => this.abandon(`no answer within ${options.handshakeTimeoutMs / 1000} s`),
      options.handshakeTimeoutMs,
    );
    socket.on('upgrade', (response) => (this.tcp = response.socket));
    socket.on('unexpected-response', (_request, response) => {
      this.end(endingOfResponse(response));
      socket.terminate();
    });
    socket.on('error', (error) => {
      this.end(endingOfError(error));
      socket.terminate();
    });
    socket.on('message', (data: Buffer, isBinary) => this.receive(data, isBinary));
    this.ended = new Promise((resolve) => {
      socket.on('close', (code, text) => {
        clearTimeout(this.timer);
        resolve(this.end(endingOfClose(code, text.toString())));
      });
    });
  }

  get connectedMs(): number {
    return this.welcomedAt === undefined ? 0 : performance.now() - this.welcomedAt;
  }

  /** Tells the server what the sources offer now. */
  register(): void {
    if (this.welcomedAt === undefined || this.ending) return;
    const { host, sources } = this.options;
    this.sender.send({ type: 'register', host, resources: sources.offers });
  }

  /** Lets running calls finish, then closes. */
  drain(): void {
    if (this.welcomedAt === undefined) {
      this.abandon('the agent is stopping');
      return;
    }
    this.sender.send({ type: 'draining' });
    this.calls.drain(() => {
      this.sender.flush();
      // The pong proves that the server has read `draining`. Calls that were on their way have been refused by
      // then, so none is left with an unknown outcome.
      this.socket.once('pong', () =>
        this.close(GOING_AWAY, { reason: 'failed', detail: 'The agent is stopping.' }),
      );
      this.socket.ping(undefined, undefined, () => this.limitGoodbye());
    });
  }

  /** Drops the socket with no goodbye, and stops every tool. */
  abandon(detail: string): void {
    this.end({ reason: 'failed', detail });
    this.socket.terminate();
  }

  /** The first cause stands: the errors that follow are its symptoms. */
  private end(ending: Ending): Ending {
    this.calls.cancelAll();
    return (this.ending ??= ending);
  }

  private close(code: number, ending: Ending): void {
    this.end(ending);
    this.sender.flush();
    // A close reason holds 123 bytes.
    this.socket.close(code, ending.detail.replace(/[^ -~]/g, '?').slice(0, 123));
    this.limitGoodbye();
  }

  private limitGoodbye(): void {
    if (this.socket.readyState === this.socket.CLOSED) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.abandon('the server did not say goodbye'), GOODBYE_MS);
  }

  private write(message: string): void {
    if (this.socket.bufferedAmount > RESULT_BACKLOG_BYTES + LINK_LIMITS.backlogBytes)
      this.abandon('the server has stopped reading');
    else this.socket.send(message);
  }

  private receive(data: Buffer, isBinary: boolean): void {
    if (this.ending) return;
    try {
      if (isBinary) throw new ProtocolError('A message is binary, not text.');
      for (const { frame, bodies } of decodeMessage(data.toString(), serverFrame)) this.handle(frame, bodies);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.close(CLOSE.malformed, { reason: 'malformed', detail: error.message });
    }
  }

  private handle(frame: ServerFrame, bodies: string[]): void {
    if ((frame.type === 'welcome') !== (this.welcomedAt === undefined))
      throw new ProtocolError('"welcome" must be the first frame, and come once.');
    switch (frame.type) {
      case 'call':
        this.calls.start(frame, bodies);
        break;
      case 'cancel':
        this.calls.cancel(frame.id);
        break;
      case 'registered':
        this.options.onEvent(frame);
        break;
      case 'welcome':
        this.welcome(frame);
        break;
    }
  }

  private welcome(frame: FrameOf<'welcome'>): void {
    this.welcomedAt = performance.now();
    clearTimeout(this.timer);
    const { offlineAfterMs } = frame;
    this.timer = setTimeout(
      () => this.abandon(`the server was silent for ${offlineAfterMs / 1000} s`),
      offlineAfterMs,
    );
    // Any byte counts, since a ping has to wait behind a large call on a slow line.
    const silence = this.timer;
    this.tcp?.on('data', () => silence === this.timer && silence.refresh());
    this.options.onEvent(frame);
    this.register();
  }
}

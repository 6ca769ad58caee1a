import { Backoff } from '#agent/sources';
import { Connection, type ConnectionOptions } from './connection.js';
import { createDialer, type DialOptions } from './dialer.js';
import type { FinalReason } from './events.js';

const HANDSHAKE_TIMEOUT_MS = 15_000;

export interface LinkOptions extends Omit<ConnectionOptions & DialOptions, 'handshakeTimeoutMs'> {
  handshakeTimeoutMs?: number;
}

/** Keeps an agent connected to its server. */
export class Link {
  private stopping = false;
  private connection: Connection | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly options: LinkOptions) {}

  /** Reconnects until it is told to stop, or the server gives a reason that no retry can mend. */
  async run(): Promise<FinalReason | 'stopped'> {
    const options = { handshakeTimeoutMs: HANDSHAKE_TIMEOUT_MS, ...this.options };
    const dial = await createDialer(options);
    const backoff = new Backoff();
    while (!this.isStopping()) {
      this.connection = new Connection(dial(), options);
      const ending = await this.connection.ended;
      const { connectedMs } = this.connection;
      this.connection = undefined;
      if (this.isStopping()) break;
      const { reason } = ending;
      if (reason === 'revoked' || reason === 'replaced' || reason === 'incompatible') return reason;
      const paused = this.pause(
        reason === 'disabled' ? backoff.whileDisabled() : backoff.afterFailure(connectedMs),
      );
      options.onEvent({ type: 'retrying', ending });
      await paused;
    }
    return 'stopped';
  }

  /** To be called when the sources' offers have changed. */
  register(): void {
    this.connection?.register();
  }

  /** Takes no more calls, and ends `run` once the running ones are answered, or cuts them off after `limitMs`. */
  drain(limitMs: number): void {
    if (this.stopping) return;
    this.stopping = true;
    this.wake?.();
    this.connection?.drain();
    setTimeout(() => this.stop(), limitMs).unref();
  }

  /** Ends `run` now, and stops the running tools. */
  stop(): void {
    this.stopping = true;
    this.wake?.();
    this.connection?.abandon('the agent is stopping');
  }

  /** A method, or the compiler would take the field to be unchanged across an await. */
  private isStopping(): boolean {
    return this.stopping;
  }

  private pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

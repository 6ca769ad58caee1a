import { setTimeout as sleep } from 'node:timers/promises';
import { Backoff } from '#agent/sources';
import type { Catalogue, CatalogueReader } from './catalogue.js';
import type { ServerSettings } from './settings/server-settings.js';
import type { Connection } from './upstream/connection.js';
import { ConnectFailure, Connector } from './upstream/connector.js';

/** How long a call waits for a server that is starting again. */
const WAIT_MS = 10_000;
/** Between two readings of the list, however often the server says that it changed. */
const RELIST_PAUSE_MS = 100;
/** A remote server may have no stream to report on, and may go away without a word. */
const POLL_MS = 60_000;
/** A server that has failed this often in a row is tried less often, since starting one can take seconds of CPU. */
const QUICK_TRIES = 10;
const SLOW_PAUSE_MS = 30_000;
/** A server that ends by itself this soon after each start is shown as down, though it does start. */
const SHORT_LIFE_MS = 10_000;
const SHORT_LIVES = 3;

export interface SupervisorEvents {
  listed(catalogue: Catalogue): void;
  /** It could not be started, or does not stay up. */
  down(failure: ConnectFailure): void;
  /** Something that it expects to get over. */
  stumbled(failure: ConnectFailure): void;
}

/** Keeps one server connected, and its list of tools fresh. */
export class Supervisor {
  /** Undefined while the server is down. */
  connection: Connection | undefined;
  /** Set by whoever sends a call. A server that ends in one did not end by itself. */
  wasCalled = false;
  private readonly connector: Connector;
  private readonly stopping = new AbortController();
  private readonly waiting = new Set<() => void>();

  constructor(
    private readonly settings: ServerSettings,
    private readonly reader: CatalogueReader,
    private readonly events: SupervisorEvents,
  ) {
    this.connector = new Connector(settings);
  }

  /** Resolves when the first try has ended. */
  start(): Promise<void> {
    return new Promise((resolve) => {
      this.waiting.add(resolve);
      void this.run(resolve);
    });
  }

  /** Resolves when the server is back, or has taken too long for a call to wait. */
  comeback(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, this.isStopped() ? 0 : WAIT_MS);
      this.waiting.add(wake);
    });
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.connection = undefined;
    this.wake();
    await this.connector.close();
  }

  private isStopped(): boolean {
    return this.stopping.signal.aborted;
  }

  private async run(onFailure: () => void): Promise<void> {
    const backoff = new Backoff();
    for (let failures = 0; !this.isStopped();) {
      let livedMs = 0;
      try {
        const connection = await this.connector.connect((opened) => this.adopt(opened));
        const since = performance.now();
        const cause = await this.serve(connection);
        livedMs = performance.now() - since;
        failures = livedMs < SHORT_LIFE_MS && !this.wasCalled ? failures + 1 : 0;
        const failure = new ConnectFailure(cause, connection.wire.output);
        if (this.isStopped()) return;
        if (failures >= SHORT_LIVES) this.events.down(failure);
        else this.events.stumbled(failure);
      } catch (error) {
        if (this.isStopped()) return;
        failures++;
        this.events.down(error instanceof ConnectFailure ? error : new ConnectFailure(String(error)));
        onFailure();
      }
      const isCostly = this.settings.target.transport === 'stdio' && failures >= QUICK_TRIES;
      const pause = isCostly ? SLOW_PAUSE_MS : backoff.afterFailure(livedMs);
      await sleep(pause, undefined, { signal: this.stopping.signal }).catch(() => undefined);
    }
  }

  /** Reads the list, and again whenever it changes. A change that is announced during a reading needs another. */
  private async adopt(connection: Connection): Promise<Connection> {
    let isStale = false;
    let isReading = true;
    const catchUp = async (): Promise<void> => {
      for (isReading = true; isStale && connection.loss === undefined;) {
        isStale = false;
        await this.relist(connection);
        await sleep(RELIST_PAUSE_MS, undefined, { ref: false });
      }
      isReading = false;
    };
    connection.onToolsChanged = (): void => {
      isStale = true;
      if (!isReading) void catchUp();
    };
    const catalogue = await this.reader.read(connection.requests);
    if (connection.loss !== undefined) throw new Error(connection.loss);
    this.events.listed(catalogue);
    void catchUp();
    return connection;
  }

  private async relist(connection: Connection): Promise<void> {
    try {
      const catalogue = await this.reader.read(connection.requests);
      if (connection.loss === undefined) this.events.listed(catalogue);
    } catch (error) {
      if (connection.loss !== undefined) return;
      this.events.stumbled(
        new ConnectFailure(`Its tools could not be read again: ${(error as Error).message}`),
      );
      connection.doubt();
    }
  }

  /** Lets calls use the connection until it is lost. Gives the cause. */
  private async serve(connection: Connection): Promise<string> {
    const isRemote = this.settings.target.transport !== 'stdio';
    const poll = isRemote ? setInterval(() => connection.onToolsChanged?.(), POLL_MS).unref() : undefined;
    this.wasCalled = false;
    const cause = await new Promise<string>((resolve) => {
      if (connection.loss !== undefined) {
        resolve(connection.loss);
        return;
      }
      this.connection = connection;
      connection.onLost = (loss): void => {
        this.connection = undefined;
        resolve(loss);
      };
      void connection.closed.then(() => resolve(''));
      this.wake();
    });
    clearInterval(poll);
    return cause;
  }

  private wake(): void {
    for (const wake of this.waiting) wake();
    this.waiting.clear();
  }
}

import { ProtocolError } from '@modelcontextprotocol/client';
import type { ServerSettings } from '../settings/server-settings.js';
import { Connection, type Opening } from './connection.js';
import { StdioWire } from './stdio-wire.js';
import type { Wire, WireOwner } from './wire.js';

/** One way in which a server may want to be spoken to. */
export interface Approach {
  createWire: (owner: WireOwner) => Wire;
  opening: Opening;
}

/** A server that could not be brought up. */
export class ConnectFailure extends Error {
  constructor(
    cause: string,
    readonly output = '',
  ) {
    super(cause);
  }
}

/** Finds the transport and revision that a server speaks, and keeps track of the connections that it has made. */
export class Connector {
  private readonly connections = new Set<Connection>();
  private isClosed = false;

  constructor(private readonly settings: ServerSettings) {}

  /** Connects and runs `prepare`, all within the connect timeout. Throws a `ConnectFailure`. */
  async connect<Prepared>(prepare: (connection: Connection) => Promise<Prepared>): Promise<Prepared> {
    const { target, connectTimeoutMs } = this.settings;
    const approaches = await this.approaches();
    // A new process may need the port or the lock that the last one holds.
    if (target.transport === 'stdio') await this.closeAll();
    const deadline = performance.now() + connectTimeoutMs;
    const late = `The server was not ready within its connect_timeout of ${connectTimeoutMs / 1000} s.`;
    const failures: ConnectFailure[] = [];
    for (const { createWire, opening } of approaches) {
      if (this.isClosed) break;
      const connection = new Connection(createWire, connectTimeoutMs);
      this.connections.add(connection);
      void connection.closed.then(() => this.connections.delete(connection));
      const timer = setTimeout(() => {
        connection.lose(late);
        void connection.close();
      }, deadline - performance.now());
      let isOpen = false;
      try {
        await connection.open(opening);
        isOpen = true;
        return await prepare(connection);
      } catch (error) {
        const { loss } = connection;
        await connection.close();
        const failure = new ConnectFailure(loss ?? describe(error, isOpen), connection.wire.output);
        const wantsAnotherWay = target.transport !== 'stdio' || error instanceof ProtocolError;
        if (loss !== undefined || isOpen || !wantsAnotherWay) throw failure;
        failures.push(failure);
      } finally {
        clearTimeout(timer);
      }
    }
    const causes = [...new Set(failures.map(({ message }) => message))];
    throw new ConnectFailure(causes.join('\n'), failures[0]?.output);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.closeAll();
  }

  private async closeAll(): Promise<void> {
    await Promise.all([...this.connections].map((connection) => connection.close()));
  }

  private async approaches(): Promise<Approach[]> {
    const { target } = this.settings;
    if (target.transport !== 'stdio') return (await import('./http-wire.js')).approachesTo(target);
    const createWire = (owner: WireOwner): Wire => new StdioWire(target, owner);
    // Some programs exit on any request before `initialize`, so only one that refuses it is asked in the 2026 way.
    return [
      { createWire, opening: 'initialize' },
      { createWire, opening: 'discover' },
    ];
  }
}

function describe(error: unknown, isOpen: boolean): string {
  const { message } = error as Error;
  return `${isOpen ? 'The server did not list its tools' : 'The handshake failed'}: ${message}`;
}

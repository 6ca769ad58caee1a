import type pg from 'pg';
import type { ChainHead } from '#common/contracts';
import { type DatabaseAddress, LOCKS } from '#server/core';
import type { Checkpoints } from './checkpoints.js';
import { type Destination, INSERT_INTO } from './journal.js';
import { ensurePartitions, type Query } from './partitions.js';
import { GENESIS_HASH } from './record.js';

/** How far a chain has been committed. */
export interface Head extends Omit<ChainHead, 'closed'> {
  workspaceId: string;
  atUs: number;
}

/** Writes nothing if a policy version in `$3` is no longer that of its workspace in `$2`. */
const UNLESS_STALE = `
  WHERE NOT EXISTS (
    SELECT FROM workspaces WHERE id = ANY($2::uuid[]) AND policy_version > ($3::bigint[])[array_position($2, id)]
  )`;
const STATEMENTS: Record<Destination, string> = {
  records: INSERT_INTO.records + UNLESS_STALE,
  journal: INSERT_INTO.journal + UNLESS_STALE,
};

/**
 * The writer's own connection, and the chains that it extends. A chain lives exactly as long as the connection, which
 * holds a lock on it. So after a commit in doubt the writer starts new chains, and whoever gets an old one's lock
 * knows that nothing more can land in it.
 */
export class WriterSession {
  /** By workspace. */
  readonly heads = new Map<string, Head>();
  isAlive = true;
  private partitionsDueUs = 0;

  private constructor(
    private readonly client: pg.Client,
    private readonly checkpoints: Checkpoints,
  ) {}

  static async open(address: DatabaseAddress, checkpoints: Checkpoints): Promise<WriterSession> {
    const client = address.createClient();
    const session = new WriterSession(client, checkpoints);
    client.on('error', () => void session.end());
    try {
      await client.connect();
      await client.query(`
        SET plan_cache_mode = force_generic_plan;
        SET idle_session_timeout = 0;
        SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`);
    } catch (error) {
      void session.end();
      throw error;
    }
    return session;
  }

  async end(): Promise<void> {
    this.isAlive = false;
    await this.client.end().catch(() => undefined);
  }

  isReadyFor(workspaceId: string, atUs: number): boolean {
    return atUs < this.partitionsDueUs && this.heads.has(workspaceId);
  }

  async prepareFor(workspaceId: string, atUs: number): Promise<void> {
    await this.query('BEGIN');
    if (atUs >= this.partitionsDueUs) this.partitionsDueUs = await ensurePartitions(this.query, atUs);
    const head = this.heads.get(workspaceId) ?? (await this.startChain(workspaceId));
    await this.query('COMMIT');
    this.heads.set(workspaceId, head);
  }

  /** False if it wrote nothing, because one of `versions` (by workspace) is stale. */
  async insert(into: Destination, records: string, versions: Map<string, number>): Promise<boolean> {
    const values = [records, [...versions.keys()], [...versions.values()]];
    const { rowCount } = await this.client.query({ name: into, text: STATEMENTS[into], values });
    // pg hangs its query on closures that V8 puts in the old generation, which would carry the records there too.
    values.length = 0;
    return rowCount !== 0;
  }

  readonly query: Query = async <Row>(sql: string, values?: unknown[]) =>
    (await this.client.query(sql, values)).rows as Row[];

  /** A chain is signed before its first record, so one that no checkpoint lists is a forgery. */
  private async startChain(workspaceId: string): Promise<Head> {
    const [{ chain }] = (await this.query(
      'INSERT INTO audit_open_chains (workspace_id) VALUES ($1) RETURNING chain, pg_advisory_lock($2, chain)',
      [workspaceId, LOCKS.auditChain],
    )) as [{ chain: number }];
    const start = { chain, seq: 0, hash: GENESIS_HASH };
    await this.checkpoints.revise(this.query, workspaceId, (heads) =>
      heads.set(chain, { ...start, closed: false }),
    );
    return { ...start, workspaceId, atUs: 0 };
  }
}

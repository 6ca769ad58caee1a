import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import type { Checkpoint } from '#common/contracts';
import { LOCKS, Log } from '#server/core';
import { Audit } from './audit.js';
import { Checkpoints } from './checkpoints.js';
import { type RecordRow, rowColumns } from './item.js';
import { Journal } from './journal.js';
import { AuditNews } from './news.js';
import type { Query } from './partitions.js';
import type { AuditEvent } from './record.js';
import { rollUp } from './rollups.js';
import type { Head } from './session.js';
import { AuditWriter } from './writer.js';

const INTERVAL_MS = 2000;

interface OpenChain {
  chain: number;
  workspace_id: string;
  /** The chain is rolled up to this time, when `open_calls` were open. So settling it reads only what came later. */
  mark_us: number;
  open_calls: string[];
}

export const queryOf =
  (manager: EntityManager): Query =>
  (sql, values) =>
    manager.query(sql, values);

/** Signs the chains as they grow, and settles those whose writer is gone. */
@Injectable()
export class ChainKeeper implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly signed = new WeakSet<Head>();
  private timer?: NodeJS.Timeout;
  private round?: Promise<void>;
  private isFailing = false;

  constructor(
    private readonly database: DataSource,
    private readonly audit: Audit,
    private readonly writer: AuditWriter,
    private readonly checkpoints: Checkpoints,
    private readonly journal: Journal,
    private readonly news: AuditNews,
    private readonly log: Log,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.tend();
    this.timer = setInterval(() => void this.tend(), INTERVAL_MS);
  }

  async onApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.round;
    const heads = await this.writer.close();
    try {
      for (const head of heads) await this.sign(head.workspaceId, head, true);
    } catch (error) {
      this.log.error('The audit chains were left open. The next start will settle them.', error);
    }
  }

  /** A checkpoint that covers all that this server has committed. */
  checkpoint(workspaceId: string): Promise<Checkpoint> {
    return this.sign(
      workspaceId,
      this.writer.heads().find((head) => head.workspaceId === workspaceId),
    );
  }

  private tend(): Promise<void> {
    return (this.round ??= this.runRound().finally(() => (this.round = undefined)));
  }

  private async runRound(): Promise<void> {
    try {
      await this.settleAbandoned();
      for (const head of this.writer.heads())
        if (!this.signed.has(head)) await this.checkpoint(head.workspaceId);
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing) this.log.error('The audit log cannot be signed for now', error);
      this.isFailing = true;
    }
  }

  private async sign(workspaceId: string, head: Head | undefined, isLast = false): Promise<Checkpoint> {
    // Read in the same tick as the head, so that the two agree.
    const openCalls = this.writer.openCalls
      .entries()
      .filter(([, { chain }]) => chain === head?.chain)
      .map(([id]) => id);
    const closed = isLast && openCalls.length === 0;
    await this.journal.catchUp();
    const checkpoint = await this.database.transaction(async (manager) => {
      if (head) await advanceMark(manager, head.chain, head.atUs, closed ? 'closed' : openCalls);
      return this.checkpoints.revise(queryOf(manager), workspaceId, (heads) => {
        if (!head || head.seq < (heads.get(head.chain)?.seq ?? 0) || heads.get(head.chain)?.closed) return;
        heads.set(head.chain, { chain: head.chain, seq: head.seq, hash: head.hash, closed });
      });
    });
    if (head) this.signed.add(head);
    this.news.rolledUp.send(workspaceId);
    return checkpoint;
  }

  private async settleAbandoned(): Promise<void> {
    // A call that outlived its chain is still ours to finish.
    const ours = new Set(
      [...this.writer.heads(), ...this.writer.openCalls.values()].map(({ chain }) => chain),
    );
    const sql = 'SELECT chain FROM audit_open_chains WHERE chain <> ALL($1) ORDER BY chain';
    for (const { chain } of await this.database.query<{ chain: number }[]>(sql, [[...ours]]))
      await this.settle(chain);
  }

  /** Gives the chain's unfinished calls the outcome `unknown`, and signs its end. */
  private async settle(chain: number): Promise<void> {
    const workspaceId = await this.database.transaction(async (manager) => {
      const [open] = await manager.query<OpenChain[]>(
        'SELECT * FROM audit_open_chains WHERE chain = $2 AND pg_try_advisory_xact_lock($1, $2) FOR UPDATE',
        [LOCKS.auditChain, chain],
      );
      if (!open || this.writer.openCalls.values().some((call) => call.chain === chain)) return undefined;
      await this.journal.move();
      const unfinished = await unfinishedCalls(manager, open);
      await Promise.all(
        unfinished.map((row) => this.audit.recordCall(unknownOutcome(open.workspace_id, row))),
      );

      const [last] = await manager.query<{ seq: number; hash: string }[]>(
        `SELECT seq, encode(hash, 'hex') AS hash FROM audit_records
         WHERE workspace_id = $1 AND chain = $2 AND at_us >= $3 ORDER BY at_us DESC LIMIT 1`,
        [open.workspace_id, chain, open.mark_us],
      );
      await advanceMark(manager, chain, Number.MAX_SAFE_INTEGER, 'closed');
      await this.checkpoints.revise(queryOf(manager), open.workspace_id, (heads) => {
        const head = heads.get(chain);
        if (head?.closed === false)
          heads.set(chain, { ...head, ...(last && last.seq > head.seq && last), closed: true });
      });
      return open.workspace_id;
    });
    if (workspaceId) this.log.info('Settled an audit chain that was left open', { workspaceId, chain });
  }
}

/** Moves a chain's mark on, and counts the calls that it passes. A closed chain needs no mark. */
async function advanceMark(
  manager: EntityManager,
  chain: number,
  untilUs: number,
  openCalls: string[] | 'closed',
): Promise<void> {
  const sql = 'SELECT * FROM audit_open_chains WHERE chain = $1 AND mark_us <= $2 FOR UPDATE';
  const [open] = await manager.query<OpenChain[]>(sql, [chain, untilUs]);
  if (!open) return;
  await rollUp(queryOf(manager), { workspaceId: open.workspace_id, chain, afterUs: open.mark_us, untilUs });
  await (openCalls === 'closed'
    ? manager.query('DELETE FROM audit_open_chains WHERE chain = $1', [chain])
    : manager.query('UPDATE audit_open_chains SET mark_us = $2, open_calls = $3 WHERE chain = $1', [
        chain,
        untilUs,
        openCalls,
      ]));
}

function unfinishedCalls(manager: EntityManager, open: OpenChain): Promise<RecordRow[]> {
  const decisions = `SELECT ${rowColumns(true)} FROM audit_records
    WHERE workspace_id = $1 AND chain = $2 AND outcome = 'running'`;
  return manager.query(
    `SELECT * FROM (${decisions} AND at_us > $3 UNION ALL ${decisions} AND at_us <= $3 AND id = ANY($4)) AS decision
     WHERE NOT EXISTS (SELECT FROM audit_records WHERE id = decision.id AND outcome <> 'running')`,
    [open.workspace_id, open.chain, open.mark_us, open.open_calls],
  );
}

function unknownOutcome(workspaceId: string, decision: RecordRow): AuditEvent {
  const actor = { type: decision.actor_type, id: decision.actor_id, name: decision.actor_name };
  return {
    id: decision.id,
    caller: { workspaceId, actor, actedBy: decision.acted_by ?? undefined, address: decision.address },
    action: decision.action,
    outcome: 'unknown',
    tool: decision.tool ?? undefined,
    calledAs: decision.called_as ?? undefined,
    location: decision.location ?? undefined,
    target: { id: decision.target_id, name: decision.target_name },
    rule: decision.rule ?? undefined,
    errorCode: 'OUTCOME_UNKNOWN',
    payload: decision.payload ?? undefined,
  };
}

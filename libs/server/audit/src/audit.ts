import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { AuditAction } from '#common/contracts';
import { ApiError, type Caller, Log, newId, PolicyVersions } from '#server/core';
import type { Change, Facts } from './change.js';
import type { AuditEvent } from './record.js';
import { Redactor } from './redactor.js';
import { auditUnavailable, AuditWriter } from './writer.js';

/** The way into the audit log. */
@Injectable()
export class Audit {
  constructor(
    private readonly database: DataSource,
    private readonly writer: AuditWriter,
    private readonly redactor: Redactor,
    private readonly versions: PolicyVersions,
    private readonly log: Log,
  ) {}

  /** Commits a call's decision or outcome. Given the version that a decision rests on, it may throw `StalePolicy`. */
  recordCall(event: AuditEvent, policyVersion?: number): Promise<void> {
    return this.writer.append(event, policyVersion);
  }

  /** Commits an event that changes no stored data. */
  record(caller: Caller, action: AuditAction, facts: Facts = {}): Promise<void> {
    return this.writer.append(this.toEvent(caller, action, facts));
  }

  /** For what has happened whether or not it can be recorded. If it cannot, the server's own log gets it. */
  async note(caller: Caller, action: AuditAction, facts: Facts = {}): Promise<void> {
    const event = this.toEvent(caller, action, facts);
    await this.writer
      .append(event)
      .catch(() => this.log.warn('An event is missing from the audit log', { event }));
  }

  async change<Result>(work: (change: Change) => Promise<Result>): Promise<Result> {
    const runner = this.database.createQueryRunner();
    const { manager } = runner;
    const events: AuditEvent[] = [];
    const raised = new Map<string, number>();
    try {
      await runner.startTransaction();
      const result = await work({
        manager,
        record: (caller, action, facts = {}) => events.push(this.toEvent(caller, action, facts)),
        affectsCalls: async (workspaceId) => {
          const sql =
            'UPDATE workspaces SET policy_version = policy_version + 1 WHERE id = $1 RETURNING policy_version';
          const [[row]] = await manager.query<[[{ policy_version: number }]]>(sql, [workspaceId]);
          raised.set(workspaceId, row.policy_version);
        },
      });
      if (events.length === 0) await runner.commitTransaction();
      else {
        let failure = auditUnavailable();
        const commit = async (insert: string, records: string): Promise<void> => {
          await runner.query(insert, [records]);
          failure = new ApiError(
            'OUTCOME_UNKNOWN',
            'The database was lost while saving. Check whether it was saved.',
          );
          await runner.commitTransaction();
        };
        await this.writer.appendWith(events, commit).catch(() => Promise.reject(failure));
      }
      for (const [workspaceId, version] of raised) this.versions.observe(workspaceId, version);
      return result;
    } finally {
      if (runner.isTransactionActive) await runner.rollbackTransaction().catch(() => undefined);
      await runner.release();
    }
  }

  private toEvent(caller: Caller, action: AuditAction, { details, target, ...facts }: Facts): AuditEvent {
    const json = details && JSON.stringify(details);
    return {
      id: newId(),
      caller: { ...caller, actor: { ...caller.actor, name: this.redactor.text(caller.actor.name) } },
      action,
      outcome: 'ok',
      ...facts,
      target: target && { id: target.id, name: target.name && this.redactor.text(target.name) },
      payload: json && `{"details":${this.redactor.json(JSON.parse(json), json)}}`,
    };
  }
}

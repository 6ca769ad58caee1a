import { Injectable } from '@nestjs/common';
import { InFlight } from '#common/protocol';
import { ApiError, DatabaseAddress, Log, PolicyVersions } from '#server/core';
import { Checkpoints } from './checkpoints.js';
import { type Destination, INSERT_INTO, Journal } from './journal.js';
import { AuditNews } from './news.js';
import { type AuditEvent, RECORD_SEPARATOR, sealRecord } from './record.js';
import { type Head, WriterSession } from './session.js';

/** The decision was made on rights that have changed since. Nothing was written: decide again. */
export class StalePolicy extends Error {}

/** A call whose decision is committed and whose outcome is not. */
export interface OpenCall {
  workspaceId: string;
  chain: number;
}

interface Waiting {
  event: AuditEvent;
  policyVersion: number | undefined;
  resolve: () => void;
  reject: (error: Error) => void;
}

interface Sealed {
  records: string;
  into: Destination;
  heads: Map<string, Head>;
}

const GROUP_RECORDS = 1000;

/** Past this the database is not keeping up, and waiting would only use up memory. */
const QUEUE_RECORDS = 10_000;

export function auditUnavailable(): ApiError {
  return new ApiError(
    'AUDIT_UNAVAILABLE',
    'The audit log cannot be written, so nothing was done. Try again shortly.',
  );
}

/** Appends to the hash chains, one commit at a time. Whatever arrives during one commit goes into the next. */
@Injectable()
export class AuditWriter {
  /** By call id. */
  readonly openCalls = new InFlight<string, OpenCall>();
  private session?: WriterSession;
  private queue: Waiting[] = [];
  private isGroupPlanned = false;
  private lastTurn: Promise<unknown> = Promise.resolve();
  private lastUs = 0;
  private isClosed = false;

  constructor(
    private readonly address: DatabaseAddress,
    private readonly checkpoints: Checkpoints,
    private readonly journal: Journal,
    private readonly versions: PolicyVersions,
    private readonly news: AuditNews,
    private readonly log: Log,
  ) {}

  /** The chains that are being extended now. */
  heads(): Head[] {
    return this.session?.isAlive ? [...this.session.heads.values()] : [];
  }

  /** Resolves once the event is durable. */
  append(event: AuditEvent, policyVersion?: number): Promise<void> {
    // An outcome is always let in: its call has run.
    if (this.queue.length >= QUEUE_RECORDS && !this.openCalls.has(event.id))
      return Promise.reject(auditUnavailable());
    return new Promise((resolve, reject) => {
      this.queue.push({ event, policyVersion, resolve, reject });
      this.planGroup();
    });
  }

  /** Takes a turn for someone else's transaction: `commit` must run `insert` on the records and commit them with it. */
  appendWith(
    events: AuditEvent[],
    commit: (insert: string, records: string) => Promise<void>,
  ): Promise<void> {
    return this.inTurn(async () => {
      try {
        const session = await this.sessionFor(events);
        const sealed = this.seal(session, events);
        await commit(INSERT_INTO[sealed.into], sealed.records);
        this.advance(session, sealed, events);
      } catch (error) {
        this.abandonSession(error);
        throw error;
      }
    });
  }

  /** Writes what is queued and lets go of the chains. Gives their last heads. */
  async close(): Promise<Head[]> {
    while (this.queue.length > 0) await this.inTurn(() => this.commitGroup());
    this.isClosed = true;
    await this.lastTurn;
    const heads = this.heads();
    await this.session?.end();
    return heads;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => undefined);
    return turn;
  }

  private planGroup(): void {
    if (this.isGroupPlanned) return;
    this.isGroupPlanned = true;
    // Waits out this turn of the event loop, so that requests that arrived together are committed together.
    setImmediate(() => void this.inTurn(() => this.commitGroup()));
  }

  private async commitGroup(): Promise<void> {
    const group = this.queue.splice(0, GROUP_RECORDS).filter((waiting) => !this.rejectIfStale(waiting));
    this.isGroupPlanned = false;
    if (this.queue.length > 0) this.planGroup();
    if (group.length === 0) return;
    const events = group.map(({ event }) => event);
    try {
      const session = await this.sessionFor(events);
      const sealed = this.seal(session, events);
      if (await session.insert(sealed.into, sealed.records, oldestVersions(group))) {
        this.advance(session, sealed, events);
        for (const { resolve } of group) resolve();
      } else {
        await this.learnVersions(session, [...sealed.heads.keys()]);
        this.queue = [...group, ...this.queue];
        this.planGroup();
      }
    } catch (error) {
      this.abandonSession(error);
      this.fail(group);
    }
  }

  /** Those that queued meanwhile would wait through the same timeout again. Only outcomes get a try of their own. */
  private fail(group: Waiting[]): void {
    const isOutcome = ({ event }: Waiting): boolean => this.openCalls.has(event.id);
    const failed = [...group, ...this.queue.filter((waiting) => !isOutcome(waiting))];
    this.queue = this.queue.filter(isOutcome);
    for (const { event, reject } of failed) {
      // The call is now its old chain's to settle.
      this.openCalls.delete(event.id);
      reject(auditUnavailable());
    }
  }

  private rejectIfStale({ event, policyVersion, reject }: Waiting): boolean {
    if (policyVersion === undefined || !this.versions.isStale(event.caller.workspaceId, policyVersion))
      return false;
    reject(new StalePolicy());
    return true;
  }

  private async learnVersions(session: WriterSession, workspaceIds: string[]): Promise<void> {
    const sql = 'SELECT id, policy_version::float8 AS version FROM workspaces WHERE id = ANY($1)';
    const rows = await session.query<{ id: string; version: number }>(sql, [workspaceIds]);
    for (const { id, version } of rows) this.versions.observe(id, version);
  }

  private async sessionFor(events: AuditEvent[]): Promise<WriterSession> {
    if (this.isClosed) throw new Error('The server has stopped.');
    if (!this.session?.isAlive) this.session = await WriterSession.open(this.address, this.checkpoints);
    const { session } = this;
    if (this.journal.isBehind) await this.journal.move(session.query);
    this.lastUs = Math.max(this.lastUs, Date.now() * 1000 - 1);
    for (const { caller } of events) {
      if (!session.isReadyFor(caller.workspaceId, this.lastUs))
        await session.prepareFor(caller.workspaceId, this.lastUs);
    }
    return session;
  }

  private seal(session: WriterSession, events: AuditEvent[]): Sealed {
    const heads = new Map<string, Head>();
    const records = [];
    for (const event of events) {
      const { workspaceId } = event.caller;
      let head = heads.get(workspaceId);
      if (!head) heads.set(workspaceId, (head = { ...(session.heads.get(workspaceId) as Head) }));
      head.seq++;
      head.atUs = ++this.lastUs;
      const { hash, text } = sealRecord(event, head, head.hash);
      head.hash = hash;
      records.push(text);
    }
    return {
      records: records.join(RECORD_SEPARATOR),
      into: this.journal.destinationFor(events.length),
      heads,
    };
  }

  private advance(session: WriterSession, { heads, into }: Sealed, events: AuditEvent[]): void {
    if (into === 'journal') this.journal.noteAdded(events.length);
    for (const [workspaceId, head] of heads) session.heads.set(workspaceId, head);
    for (const { id, outcome, caller } of events) {
      if (outcome === 'running') this.openCalls.set(id, heads.get(caller.workspaceId) as Head);
      else this.openCalls.delete(id);
    }
    this.news.committed.send(events);
  }

  private abandonSession(error: unknown): void {
    // While the database stays down, once is enough.
    if (this.session) this.log.error('The audit log cannot be written', error);
    void this.session?.end();
    this.session = undefined;
  }
}

function oldestVersions(group: Waiting[]): Map<string, number> {
  const versions = new Map<string, number>();
  for (const { event, policyVersion } of group) {
    if (policyVersion === undefined) continue;
    const { workspaceId } = event.caller;
    versions.set(workspaceId, Math.min(policyVersion, versions.get(workspaceId) ?? policyVersion));
  }
  return versions;
}

import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Log } from '#server/core';
import type { Query } from './partitions.js';
import { insertRecordsFrom } from './record.js';

/** Where a commit puts its records. Both are durable. */
export type Destination = 'records' | 'journal';

/** Each takes the sealed records as `$1`, and can be followed by a WHERE clause. */
export const INSERT_INTO: Record<Destination, string> = {
  records: insertRecordsFrom('(SELECT $1::text AS records) AS given'),
  journal: 'INSERT INTO audit_journal SELECT $1::text',
};

const MOVE = `WITH moved AS (DELETE FROM audit_journal RETURNING records) ${insertRecordsFrom('moved')}`;

/** A smaller group comes from a server with time to spare. */
const BUSY_GROUP = 6;
const MOVE_AFTER_MS = 250;
const MOST_WAITING = 20_000;

/** Under load the journal turns over many megabytes a second, and autovacuum comes once a minute. */
const VACUUM_AFTER_RECORDS = 20_000;

/**
 * Indexing records takes longer than committing them. So a busy server commits each group as one journal row, and
 * moves many at once into `audit_records` while calls go on. A move takes all there are, and nothing overtakes the
 * journal, so `audit_records` always holds an unbroken start of each chain.
 */
@Injectable()
export class Journal {
  /** Counts of this server's records since its start. */
  private added = 0;
  private moved = 0;
  private vacuumed = 0;
  private isFailing = false;
  private timer: NodeJS.Timeout | undefined;
  private lastMove: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: DataSource,
    private readonly log: Log,
  ) {}

  destinationFor(records: number): Destination {
    return records >= BUSY_GROUP || this.added > this.moved ? 'journal' : 'records';
  }

  /** Then the writer must move it before adding more, so that calls slow down or stop with the log. */
  get isBehind(): boolean {
    return this.isFailing || this.added - this.moved > MOST_WAITING;
  }

  noteAdded(records: number): void {
    this.added += records;
    this.timer ??= setTimeout(() => void this.tend(), MOVE_AFTER_MS).unref();
  }

  /** Resolves once all that this server has committed so far can be read in `audit_records`. */
  catchUp(): Promise<void> {
    const wanted = this.added;
    if (this.moved >= wanted) return Promise.resolve();
    const move = this.lastMove.then(() => (this.moved >= wanted ? undefined : this.move()));
    this.lastMove = move.catch(() => undefined);
    return move;
  }

  /** Moves every server's rows, a dead one's too. */
  async move(query: Query = (sql) => this.database.query(sql)): Promise<void> {
    const { added } = this;
    await query(MOVE);
    this.moved = Math.max(this.moved, added);
    this.isFailing = false;
  }

  private async tend(): Promise<void> {
    this.timer = undefined;
    try {
      await this.catchUp();
      if (this.moved - this.vacuumed < VACUUM_AFTER_RECORDS) return;
      this.vacuumed = this.moved;
      await this.database.query('VACUUM (SKIP_LOCKED) audit_journal');
    } catch (error) {
      if (!this.isFailing) this.log.error("The audit log's journal cannot be emptied", error);
      this.isFailing = true;
    }
  }
}

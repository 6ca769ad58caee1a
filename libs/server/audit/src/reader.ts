import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { notFound } from '#server/core';
import { cursorOf, type RecordRow, rowColumns } from './item.js';
import { Journal } from './journal.js';
import { type Listing, listingSql, searchWindowEndSql } from './listing-sql.js';
import { readAhead, takeRows } from './read-ahead.js';
import { AuditWriter } from './writer.js';

export interface RowPage {
  rows: RecordRow[];
  nextCursor: string | null;
}

/** Reads the log as one item a call: its outcome record, or its decision while it runs. */
@Injectable()
export class AuditReader {
  constructor(
    private readonly database: DataSource,
    private readonly writer: AuditWriter,
    private readonly journal: Journal,
  ) {}

  async page(listing: Listing, running = this.runningIn(listing.workspaceId)): Promise<RowPage> {
    await this.journal.catchUp();
    const found = takeRows(await this.database.query<RecordRow[]>(...listingSql(listing, running)));
    const rows = found.slice(0, listing.limit);
    let last: Pick<RecordRow, 'at_us' | 'chain'> | undefined =
      found.length > listing.limit ? rows.at(-1) : undefined;
    if (!last && listing.q)
      [last] = await this.database.query<RecordRow[]>(...searchWindowEndSql(listing, running));
    return {
      rows: running.length > 0 ? withoutOvertaken(rows) : rows,
      nextCursor: last ? cursorOf(last) : null,
    };
  }

  /** Every page of the log as it stands now. */
  async *all(listing: Listing): AsyncGenerator<RecordRow[]> {
    const running = this.runningIn(listing.workspaceId);
    const nowUs = Math.max((Date.now() + 1) * 1000, ...this.writer.heads().map(({ atUs }) => atUs + 1));
    const bounded = { ...listing, toUs: Math.min(listing.toUs ?? nowUs, nowUs) };
    const pages = readAhead<RowPage>(async (previous) =>
      previous?.nextCursor === null
        ? undefined
        : this.page({ ...bounded, cursor: previous?.nextCursor }, running),
    );
    for await (const { rows } of pages) if (rows.length > 0) yield rows;
  }

  async one(workspaceId: string, id: string, withPayload: boolean): Promise<RecordRow> {
    await this.journal.catchUp();
    const [row] = await this.database.query<RecordRow[]>(
      `SELECT ${rowColumns(withPayload)} FROM audit_records WHERE id = $2 AND workspace_id = $1
       ORDER BY outcome = 'running' LIMIT 1`,
      [workspaceId, id],
    );
    if (!row) throw notFound('audit record');
    return row;
  }

  private runningIn(workspaceId: string): string[] {
    return this.writer.openCalls
      .entries()
      .filter(([, call]) => call.workspaceId === workspaceId)
      .map(([id]) => id);
  }
}

/** A call that ended while the page was being read is there twice. */
function withoutOvertaken(rows: RecordRow[]): RecordRow[] {
  const ended = new Set(rows.filter(({ outcome }) => outcome !== 'running').map(({ id }) => id));
  return rows.filter(({ id, outcome }) => outcome !== 'running' || !ended.has(id));
}

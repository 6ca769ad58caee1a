import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Checkpoint, VerifyProgress, VerifyReport } from '#common/contracts';
import { ApiError } from '#server/core';
import { ChainCheck, type StoredRecord } from './chain-check.js';
import { Checkpoints } from './checkpoints.js';
import { Journal } from './journal.js';
import { queryOf } from './keeper.js';
import { readAhead, takeRows } from './read-ahead.js';
import { SELECT_HASHED } from './record.js';
import { AuditWriter } from './writer.js';

const BATCH = 1000;

/** Each holds a pooled connection for as long as it runs. */
const AT_ONCE = 2;

export interface Watcher {
  /** Nobody waits for the report any more. */
  readonly signal: AbortSignal;
  onProgress?(progress: VerifyProgress): void;
}

@Injectable()
export class AuditVerifier {
  private running = 0;

  constructor(
    private readonly database: DataSource,
    private readonly checkpoints: Checkpoints,
    private readonly writer: AuditWriter,
    private readonly journal: Journal,
  ) {}

  async verify(
    workspaceId: string,
    keptElsewhere: Checkpoint | undefined,
    watcher: Watcher,
  ): Promise<VerifyReport> {
    if (this.running >= AT_ONCE) {
      throw new ApiError(
        'RATE_LIMITED',
        'The log is being verified already. Try again when that has ended.',
        10,
      );
    }
    this.running++;
    try {
      return await this.read(workspaceId, keptElsewhere, watcher);
    } finally {
      this.running--;
    }
  }

  private async read(
    workspaceId: string,
    keptElsewhere: Checkpoint | undefined,
    watcher: Watcher,
  ): Promise<VerifyReport> {
    const check = new ChainCheck();
    // What this server remembers writing is one more witness, which no edit to the database can reach.
    for (const head of this.writer.heads()) {
      if (head.workspaceId === workspaceId) check.expect({ ...head, closed: false });
    }
    await this.journal.catchUp();
    // One snapshot, so that the checkpoint and the records agree while calls go on.
    return this.database.transaction('REPEATABLE READ', async (manager) => {
      const stored = await this.checkpoints.stored(queryOf(manager), workspaceId);
      for (const [name, checkpoint] of Object.entries({ stored, given: keptElsewhere })) {
        if (!checkpoint) continue;
        if (this.checkpoints.isAuthentic(checkpoint, workspaceId))
          checkpoint.chains.forEach((head) => check.expect(head));
        else
          check.report(
            'bad_checkpoint',
            null,
            null,
            `The ${name} checkpoint was altered, or is another log's.`,
          );
      }
      await manager.query(
        `DECLARE records NO SCROLL CURSOR FOR
         SELECT encode(hash, 'hex') AS hash, payload::text, ${SELECT_HASHED} FROM audit_records
         WHERE workspace_id = $1 ORDER BY at_us, chain`,
        [workspaceId],
      );
      const fetchBatch = async (): Promise<StoredRecord[] | undefined> => {
        const batch = await manager.query<StoredRecord[]>(`FETCH ${BATCH} FROM records`);
        return batch.length > 0 ? takeRows(batch) : undefined;
      };
      for await (const batch of readAhead(fetchBatch)) {
        if (watcher.signal.aborted)
          throw new ApiError('UNAVAILABLE', 'The verification was stopped before its end.');
        for (const record of batch) check.add(record);
        watcher.onProgress?.(check.progress());
      }
      return check.finish();
    });
  }
}

import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { SkippedTool } from '#common/contracts';
import type { OfferedResource } from '#common/protocol';
import { locationOf } from '#server/agents';
import { Audit, Redactor } from '#server/audit';
import { Blanker, Vault } from '#server/credentials';
import { type Link, Links } from '#server/gateway';
import type { ResourceRow } from './resource.entity.js';

/** A source that keeps failing gets one audit record in this time. */
const RECORD_INTERVAL_MS = 10 * 60_000;

export interface Health {
  failure: string | undefined;
  /** What the agent itself left out. */
  skipped: SkippedTool[];
}

/**
 * What connected agents say is wrong with their sources. It lasts as long as the link and is not stored, so a source
 * that crashes in a loop costs no writes, and makes no bot reload its tools.
 */
@Injectable()
export class SourceHealth {
  private readonly bySource = new WeakMap<Link, Map<string, Health>>();
  private readonly recentlyRecorded = new LRUCache<string, true>({ max: 10_000, ttl: RECORD_INTERVAL_MS });

  constructor(
    private readonly links: Links,
    private readonly audit: Audit,
    private readonly redactor: Redactor,
    private readonly vault: Vault,
  ) {}

  of({ agentId, source }: Pick<ResourceRow, 'agentId' | 'source'>): Health | undefined {
    const link = this.links.of(agentId);
    return link && this.bySource.get(link)?.get(source);
  }

  /** `rows` are the offered resources as stored. */
  async report(
    link: Link,
    offered: OfferedResource[],
    rows: Pick<ResourceRow, 'id' | 'name' | 'source' | 'credentials'>[],
  ): Promise<void> {
    // A source that is given credentials may print one as it fails.
    const mayHoldOne =
      rows.some(({ credentials }) => credentials.length > 0) &&
      offered.some(({ failure, skipped }) => failure ?? skipped?.length);
    const blanker = new Blanker(
      mayHoldOne ? (await this.vault.values({ workspaceId: link.workspaceId })).values() : [],
    );
    const health = new Map(offered.map((resource) => [resource.source, this.read(resource, blanker)]));
    this.bySource.set(link, health);
    const { agent, caller } = link.visitor;
    for (const { id, name, source } of rows) {
      const failure = health.get(source)?.failure;
      if (failure === undefined || this.recentlyRecorded.has(id)) continue;
      this.recentlyRecorded.set(id, true);
      void this.audit.note(caller, 'resource.fail', {
        target: { id, name },
        location: locationOf(agent),
        details: { failure },
      });
    }
  }

  private read({ failure, skipped = [] }: OfferedResource, blanker: Blanker): Health {
    const clean = (text: string): string => this.redactor.text(blanker.text(text));
    return {
      failure: failure === undefined ? undefined : clean(failure.trim() || 'The agent gave no cause.'),
      skipped: skipped.map(({ name, reason }) => ({ name, reason: clean(reason) })),
    };
  }
}

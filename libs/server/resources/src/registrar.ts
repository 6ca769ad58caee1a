import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { DataSource } from 'typeorm';
import { type FrameOf, LINK_LIMITS, type OfferedResource, ProtocolError } from '#common/protocol';
import { AgentRow, locationOf } from '#server/agents';
import { Audit } from '#server/audit';
import { Log, newId } from '#server/core';
import { type Link, Links } from '#server/gateway';
import { isReservedName, takeInventory } from './inventory.js';
import { ResourceRow } from './resource.entity.js';
import { SourceHealth } from './source-health.js';

type Offer = FrameOf<'register'>;
type Stored = Omit<ResourceRow, 'agent' | 'createdAt'>;

/** Between one agent's offers. Each change makes the workspace's bots reload their tools. */
const PAUSE_MS = 100;

/** Those that an agent no longer offers count too, until an admin deletes them. */
const STORED_PER_AGENT = 5 * LINK_LIMITS.resources;

/** Stores what agents offer as resources, and then lets their links take calls. */
@Injectable()
export class Registrar {
  /** By agent: present while its offers are being stored, and holding the newest one that waits. */
  private readonly waiting = new Map<string, { link: Link; offer: Offer } | undefined>();

  constructor(
    private readonly database: DataSource,
    private readonly audit: Audit,
    private readonly links: Links,
    private readonly health: SourceHealth,
    private readonly log: Log,
  ) {
    links.offered.listen((news) => {
      const agentId = news.link.visitor.agent.id;
      const isBusy = this.waiting.has(agentId);
      this.waiting.set(agentId, news);
      if (!isBusy) void this.work(agentId);
    });
  }

  private async work(agentId: string): Promise<void> {
    for (let next; (next = this.waiting.get(agentId));) {
      const { link, offer } = next;
      this.waiting.set(agentId, undefined);
      try {
        if (!link.isEnded) await this.register(link, offer);
      } catch (error) {
        if (error instanceof ProtocolError) link.close('malformed', error.message);
        else {
          this.log.error("An agent's tools could not be stored", error, { agentId });
          link.close('unavailable', 'the server could not store the tools');
        }
      }
      await setTimeout(PAUSE_MS);
    }
    this.waiting.delete(agentId);
  }

  private async register(link: Link, offer: Offer): Promise<void> {
    const { agent, caller } = link.visitor;
    const sources = offer.resources.map(({ source }) => source);
    if (new Set(sources).size < sources.length)
      throw new ProtocolError('Two resources have the same source.');
    const known = await this.database
      .createQueryBuilder(ResourceRow, 'resource')
      .addSelect('resource.inventory')
      .where({ agentId: agent.id })
      .getMany();
    const bySource = new Map(known.map((row) => [row.source, row]));
    if (new Set([...sources, ...bySource.keys()]).size > STORED_PER_AGENT) {
      throw new ProtocolError(
        `This agent has over ${STORED_PER_AGENT} resources. Delete the disconnected ones.`,
      );
    }

    const rows: Stored[] = [];
    for (const resource of offer.resources)
      rows.push(await toRow(link, offer, resource, bySource.get(resource.source)));
    const changed = rows.filter((row) => row !== bySource.get(row.source));
    const stored = await this.database.manager.findOne(AgentRow, {
      select: { id: true, host: true },
      where: { id: agent.id },
    });
    if (changed.length > 0 || !isDeepStrictEqual(stored?.host, offer.host)) {
      await this.audit.change(async (change) => {
        // A new resource has no bindings yet.
        if (changed.some(({ source }) => bySource.has(source))) await change.affectsCalls(agent.workspaceId);
        await change.manager.update(AgentRow, { id: agent.id }, { host: offer.host, lastSeenAt: new Date() });
        for (const row of changed) {
          await change.manager.upsert(ResourceRow, row, ['id']);
          const details = {
            tools: row.inventory.tools.map(({ name }) => name),
            skipped: row.inventory.skipped,
          };
          change.record(caller, 'resource.register', { target: row, location: locationOf(agent), details });
        }
      });
    }
    const skipped = rows.flatMap(({ source, inventory }) =>
      inventory.skipped.map((tool) => ({ source, ...tool })),
    );
    await this.health.report(link, offer.resources, rows);
    const working = offer.resources
      .filter(({ failure }) => failure === undefined)
      .map(({ source }) => source);
    this.links.activate(link, working, skipped);
    this.log.info('An agent registered its tools', { agentId: agent.id, resources: sources.length });
  }
}

/** Gives `known` itself when nothing has changed, and while its source is down. */
async function toRow(
  link: Link,
  offer: Offer,
  resource: OfferedResource,
  known?: ResourceRow,
): Promise<Stored> {
  if (known && resource.failure !== undefined) return known;
  const { agent } = link.visitor;
  const host = { platform: offer.host.platform, home: offer.host.home, cwd: offer.host.cwd };
  const offerHash = hash(
    'sha256',
    JSON.stringify([host, { ...resource, failure: undefined, skipped: undefined }]),
  );
  if (known?.offerHash === offerHash) return known;
  const inventory = await takeInventory(resource.tools, known?.inventory.aliases ?? []);
  return {
    id: known?.id ?? newId(),
    workspaceId: agent.workspaceId,
    agentId: agent.id,
    source: resource.source,
    name: `[${agent.name}] ${resource.label}`,
    type: resource.type,
    dimensions: [...new Set(resource.dimensions)].filter(
      (dimension) => dimension !== 'tools' && !isReservedName(dimension),
    ),
    hints: resource.hints ?? [],
    credentials: resource.credentials ?? [],
    confinement: resource.confinement ?? null,
    host,
    offerHash,
    toolCount: inventory.tools.length,
    inventory,
  };
}

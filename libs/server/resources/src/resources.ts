import { Injectable } from '@nestjs/common';
import { DataSource, ILike } from 'typeorm';
import type { Page, Resource, ResourceQuery } from '#common/contracts';
import { locationOf } from '#server/agents';
import { Audit } from '#server/audit';
import {
  ApiError,
  appendFields,
  type Caller,
  containing,
  findPage,
  notFound,
  type PageInput,
} from '#server/core';
import { type Link, Links } from '#server/gateway';
import { ResourceRow } from './resource.entity.js';
import { SourceHealth } from './source-health.js';
import { toolsOf } from './tool-sets.js';

/** A deleted agent's resources remain, and still need its name. */
const WITH_AGENT = { relations: { agent: true }, withDeleted: true };

@Injectable()
export class Resources {
  constructor(
    private readonly database: DataSource,
    private readonly audit: Audit,
    private readonly links: Links,
    private readonly health: SourceHealth,
  ) {}

  /** The link that takes the resource's calls now, if any. */
  linkTo({ agent, source }: ResourceRow): Link | undefined {
    const link = this.links.of(agent.id);
    // The stored rights are checked as well, so that a revocation holds even if this server did not make it.
    const isEntitled = agent.enabled && !agent.deletedAt && link?.visitor.agent.keyHash === agent.keyHash;
    return isEntitled && link.offers(source) ? link : undefined;
  }

  /** Why its source is down, if its agent is online and says so. Not for bots: it may quote the source's output. */
  failureOf(row: ResourceRow): string | undefined {
    return this.health.of(row)?.failure;
  }

  present(row: ResourceRow): Resource {
    return {
      id: row.id,
      name: row.name,
      type: row.type,
      source: locationOf(row.agent),
      status: this.linkTo(row) ? 'connected' : 'disconnected',
      failure: this.failureOf(row) ?? null,
      agentId: row.agentId,
      toolCount: row.toolCount,
      dimensions: ['tools', ...row.dimensions],
      hints: row.hints,
      credentials: row.credentials,
      confinement: row.confinement,
    };
  }

  list({ workspaceId }: Caller, query: ResourceQuery & PageInput): Promise<Page<Resource>> {
    const { agentId, q } = query;
    const where = { workspaceId, ...(agentId && { agentId }), ...(q && { name: ILike(containing(q)) }) };
    return findPage(this.database.getRepository(ResourceRow), query, { where, ...WITH_AGENT }, (row) =>
      this.present(row),
    );
  }

  async find({ workspaceId }: Caller, id: string, manager = this.database.manager): Promise<ResourceRow> {
    const [row] = await manager.find(ResourceRow, { where: { id, workspaceId }, ...WITH_AGENT });
    if (!row) throw notFound('resource');
    return row;
  }

  /** A `ResourceDetail`, as JSON text so that its schemas keep their digits. */
  async detail(caller: Caller, id: string): Promise<string> {
    const row = await this.find(caller, id);
    const { inventory } = await this.database.manager.findOneOrFail(ResourceRow, {
      select: { id: true, inventory: true },
      where: { id },
    });
    const tools = toolsOf(inventory).map((tool) => tool.definitionAs(tool.name));
    const skippedTools = [...(this.health.of(row)?.skipped ?? []), ...inventory.skipped];
    return appendFields(
      JSON.stringify({ ...this.present(row), skippedTools }),
      `"tools":[${tools.join(',')}]`,
    );
  }

  delete(caller: Caller, id: string): Promise<void> {
    return this.audit.change(async (change) => {
      await change.affectsCalls(caller.workspaceId);
      const row = await this.find(caller, id, change.manager);
      if (this.linkTo(row) || this.failureOf(row)) {
        throw new ApiError(
          'CONFLICT',
          `This resource is ${this.linkTo(row) ? 'connected' : 'being retried'}. Remove it from its agent's config, or stop the agent.`,
        );
      }
      await change.manager.delete(ResourceRow, { id });
      change.record(caller, 'resource.delete', { target: row, location: locationOf(row.agent) });
    });
  }
}

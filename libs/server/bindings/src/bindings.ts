import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, type FindOptionsWhere } from 'typeorm';
import type { Binding, BindingPreview, BindingQuery, Page } from '#common/contracts';
import { locationOf } from '#server/agents';
import { Audit, type Change, type Facts } from '#server/audit';
import { Bots } from '#server/bots';
import { ApiError, type Caller, findPage, notFound, type PageInput } from '#server/core';
import { CredentialRow } from '#server/credentials';
import { Resources, ToolSets } from '#server/resources';
import { BindingRow, WITH_BOT_AND_RESOURCE } from './binding.entity.js';
import type { Catalog } from './catalog.js';
import { Catalogs } from './catalogs.js';
import { Draft, type Surroundings } from './draft.js';
import type { BindingChangeInput, BindingInput, DraftInput, WithLimits } from './inputs.js';
import { warningsOn } from './warnings.js';

const BINDINGS_PER_BOT = 1000;

@Injectable()
export class Bindings {
  constructor(
    private readonly database: DataSource,
    private readonly audit: Audit,
    private readonly bots: Bots,
    private readonly resources: Resources,
    private readonly toolSets: ToolSets,
    private readonly catalogs: Catalogs,
  ) {}

  async list(caller: Caller, query: BindingQuery & PageInput, botId?: string): Promise<Page<Binding>> {
    if (botId) await this.bots.find(caller, botId);
    const { resourceId, agentId } = query;
    const resource = {
      workspaceId: caller.workspaceId,
      ...(resourceId && { id: resourceId }),
      ...(agentId && { agentId }),
    };
    const options = { where: { resource, ...(botId && { botId }) }, ...WITH_BOT_AND_RESOURCE };
    const { items: rows, nextCursor } = await findPage(
      this.database.getRepository(BindingRow),
      query,
      options,
      (row) => row,
    );
    const catalogs = await this.catalogs.readMany(rows.map((row) => row.botId));
    return { items: rows.map((row) => this.present(row, catalogs.get(row.botId) as Catalog)), nextCursor };
  }

  async get(caller: Caller, id: string): Promise<Binding> {
    const row = await this.find(this.database.manager, caller, { id });
    return this.present(row, await this.catalogs.read(row.botId));
  }

  async preview(caller: Caller, botId: string, draft: WithLimits<DraftInput>): Promise<BindingPreview> {
    const { resourceId, bindingId, call } = draft;
    const surroundings = await this.survey(this.database.manager, caller, { botId, resourceId, bindingId });
    return new Draft(surroundings, draft).preview(call);
  }

  create(
    caller: Caller,
    botId: string,
    { resourceId, ...wanted }: WithLimits<BindingInput>,
  ): Promise<Binding> {
    return this.alter(caller, async (change) => {
      const surroundings = await this.survey(change.manager, caller, { botId, resourceId });
      if (surroundings.others.length >= BINDINGS_PER_BOT) {
        throw new ApiError('CONFLICT', `A bot may have ${BINDINGS_PER_BOT} bindings. Delete one first.`);
      }
      const draft = new Draft(surroundings, wanted);
      draft.requireSound();
      await change.manager.insert(BindingRow, draft.row);
      change.record(caller, 'binding.create', describe(draft.row));
      return this.present(draft.row, draft.catalog);
    });
  }

  change(
    caller: Caller,
    botId: string,
    id: string,
    { version, ...wanted }: WithLimits<BindingChangeInput>,
  ): Promise<Binding> {
    return this.alter(caller, async (change) => {
      const before = await this.find(change.manager, caller, { id, botId });
      if (before.version !== version) {
        throw new ApiError(
          'CONFLICT',
          'Someone has changed this binding since you read it. Read it again, then edit.',
        );
      }
      const place = { botId, resourceId: before.resourceId, bindingId: id };
      const draft = new Draft(await this.survey(change.manager, caller, place), wanted);
      draft.requireSound();
      const { row } = draft;
      await change.manager.update(
        BindingRow,
        { id },
        { prefix: row.prefix, limits: row.limits, credentials: row.credentials, version: row.version },
      );
      change.record(caller, 'binding.update', describe(row, before));
      return this.present(row, draft.catalog);
    });
  }

  delete(caller: Caller, botId: string, id: string): Promise<void> {
    return this.alter(caller, async (change) => {
      const row = await this.find(change.manager, caller, { id, botId });
      await change.manager.delete(BindingRow, { id });
      change.record(caller, 'binding.delete', describe(row));
    });
  }

  private alter<Result>(caller: Caller, work: (change: Change) => Promise<Result>): Promise<Result> {
    return this.audit.change(async (change) => {
      await change.affectsCalls(caller.workspaceId);
      return work(change);
    });
  }

  private async find(
    manager: EntityManager,
    { workspaceId }: Caller,
    where: FindOptionsWhere<BindingRow>,
  ): Promise<BindingRow> {
    const [row] = await manager.find(BindingRow, {
      where: { ...where, bot: { workspaceId } },
      ...WITH_BOT_AND_RESOURCE,
    });
    if (!row) throw notFound('binding');
    return row;
  }

  private async survey(
    manager: EntityManager,
    caller: Caller,
    { botId, resourceId, bindingId }: { botId: string; resourceId: string; bindingId?: string },
  ): Promise<Surroundings> {
    const bot = await this.bots.find(caller, botId, manager);
    const resource = await this.resources.find(caller, resourceId, manager);
    const saved = await manager.find(BindingRow, { where: { botId }, ...WITH_BOT_AND_RESOURCE });
    const toolSets = await this.toolSets.load([resource, ...saved.map((row) => row.resource)], manager);
    const others = saved.filter(({ id }) => id !== bindingId);
    const credentials = await manager.find(CredentialRow, {
      select: { id: true },
      where: { workspaceId: caller.workspaceId },
    });
    const credentialIds = new Set(credentials.map(({ id }) => id));
    return {
      bot,
      resource,
      before: saved.find(({ id }) => id === bindingId),
      others,
      toolSets,
      credentialIds,
    };
  }

  private present(row: BindingRow, catalog: Catalog): Binding {
    const visible = catalog.visibleThrough(row);
    return {
      id: row.id,
      botId: row.botId,
      botName: row.bot.name,
      botEnabled: row.bot.enabled,
      resourceId: row.resourceId,
      resource: this.resources.present(row.resource),
      prefix: row.prefix,
      ...row.limits,
      limits: row.limits as Binding['limits'],
      credentials: row.credentials,
      version: row.version,
      createdAt: row.createdAt.toISOString(),
      allowedTools: visible.map(({ tool }) => tool.name),
      toolNames: visible.map(({ name }) => name),
      warnings: warningsOn(row, catalog),
    };
  }
}

/** Credentials go in a list, since the log blanks any field that is named like a secret. */
function termsOf({ prefix, limits, credentials }: BindingRow): object {
  const uses = Object.entries(credentials).map(([name, credentialId]) => ({ name, credentialId }));
  return { prefix, limits, ...(uses.length > 0 && { uses }) };
}

function describe(row: BindingRow, before?: BindingRow): Facts {
  const { id, bot, resource } = row;
  return {
    target: { id, name: `${bot.name} → ${resource.name}` },
    location: locationOf(resource.agent),
    details: { botId: bot.id, resourceId: resource.id, ...termsOf(row), before: before && termsOf(before) },
  };
}

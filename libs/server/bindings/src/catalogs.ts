import { Injectable } from '@nestjs/common';
import { DataSource, In } from 'typeorm';
import { auditUnavailable } from '#server/audit';
import type { Standing } from '#server/bots';
import { isDatabaseDown } from '#server/core';
import { Vault } from '#server/credentials';
import { Resources, ToolSets } from '#server/resources';
import { BindingRow, WITH_BOT_AND_RESOURCE } from './binding.entity.js';
import { Catalog } from './catalog.js';

/** Compiles each bot's catalog once for each policy version. */
@Injectable()
export class Catalogs {
  private readonly compiled = new WeakMap<Standing, Catalog | Promise<Catalog>>();

  constructor(
    private readonly database: DataSource,
    private readonly resources: Resources,
    private readonly toolSets: ToolSets,
    private readonly vault: Vault,
  ) {}

  /** It is read after the standing was, so it is at least as new as the standing's policy version. */
  of(standing: Standing): Catalog | Promise<Catalog> {
    const known = this.compiled.get(standing);
    if (known) return known;
    const loading = this.read(standing.botId).then(
      (catalog) => {
        this.compiled.set(standing, catalog);
        return catalog;
      },
      (error: unknown) => {
        this.compiled.delete(standing);
        throw isDatabaseDown(error) ? auditUnavailable() : error;
      },
    );
    this.compiled.set(standing, loading);
    return loading;
  }

  /** The JSON array of the definitions that the bot is offered now. */
  async listJson(standing: Standing): Promise<string> {
    const { visible } = await this.of(standing);
    const offered = visible.filter(({ grant }) => this.resources.linkTo(grant.row.resource));
    return `[${offered.map(({ name, tool }) => tool.definitionAs(name)).join(',')}]`;
  }

  /** Straight from the database. */
  async read(botId: string): Promise<Catalog> {
    return (await this.readMany([botId])).get(botId) as Catalog;
  }

  async readMany(botIds: string[]): Promise<Map<string, Catalog>> {
    const bindings = await this.database.manager.find(BindingRow, {
      where: { botId: In(botIds) },
      ...WITH_BOT_AND_RESOURCE,
      order: { id: 'ASC' },
    });
    const toolSets = await this.toolSets.load(bindings.map(({ resource }) => resource));
    const ids = new Set(bindings.flatMap(({ credentials }) => Object.values(credentials)));
    const values = ids.size > 0 ? await this.vault.values({ id: In([...ids]) }) : undefined;
    const byBot = Map.groupBy(bindings, ({ botId }) => botId);
    return new Map(
      [...new Set(botIds)].map((botId) => [botId, new Catalog(byBot.get(botId) ?? [], toolSets, values)]),
    );
  }
}

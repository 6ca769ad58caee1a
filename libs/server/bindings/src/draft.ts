import type { BindingDraft, BindingPreview, DraftProblem, DraftVerdict } from '#common/contracts';
import { checkLimits, DIMENSIONS } from '#common/policy';
import type { BotRow } from '#server/bots';
import { ApiError, newId } from '#server/core';
import { defaultPrefix, foldToolName, MAX_PREFIX, type ResourceRow, type Tool } from '#server/resources';
import { BindingRow } from './binding.entity.js';
import { type BoundTool, Catalog, judge } from './catalog.js';
import { checkChoices } from './credential-choices.js';
import type { WithLimits } from './inputs.js';
import { hasUnconfinedShell, unrestrictedIn, warningsOn } from './warnings.js';

/** What a draft is to stand among. */
export interface Surroundings {
  bot: BotRow;
  resource: ResourceRow;
  /** The saved binding that the draft would replace. */
  before: BindingRow | undefined;
  others: BindingRow[];
  toolSets: Map<string, Tool[]>;
  /** The workspace's. */
  credentialIds: Set<string>;
}

const LEGAL_PREFIX = new RegExp(`^[\\w-]{0,${MAX_PREFIX}}$`);

/** A binding as it would be if it were saved. Saving and previewing both go through it, so they cannot disagree. */
export class Draft {
  readonly row: BindingRow;
  readonly catalog: Catalog;
  private readonly faults: DraftProblem[];

  constructor(
    { bot, resource, before, others, toolSets, credentialIds }: Surroundings,
    wanted: WithLimits<Pick<BindingDraft, 'prefix' | 'credentials'>>,
  ) {
    // A limit may stay when its dimension has gone, so that it holds again once the dimension is back.
    const kept = Object.keys(before?.limits ?? {}).filter((dimension) => dimension !== 'tools');
    const enforced = [...new Set([...resource.dimensions, ...kept])];
    const { limits, problems } = checkLimits(wanted.limits, enforced);
    const taken = others.map((other) => other.prefix);
    const prefix = wanted.prefix ?? before?.prefix ?? defaultPrefix(shortNameOf(resource), taken);
    const familiar = [...DIMENSIONS, ...enforced];
    this.faults = problems.map(({ dimension: field, pattern, message }) => ({
      field,
      pattern,
      message: familiar.includes(field) ? message : `A binding has no field "${field}". ${message}`,
    }));
    const usable = Object.entries(limits).map(([field, patterns]) => {
      const unusable = new Set(
        this.faults.filter((fault) => fault.field === field).map(({ pattern }) => pattern),
      );
      return [field, patterns?.filter((pattern) => !unusable.has(pattern))] as const;
    });
    if (!LEGAL_PREFIX.test(prefix)) {
      const message = `prefix must be at most ${MAX_PREFIX} of the characters A-Z, a-z, 0-9, _ and -.`;
      this.faults.push({ field: 'prefix', message });
    }
    const choices = checkChoices(
      wanted.credentials ?? before?.credentials ?? {},
      resource,
      before,
      credentialIds,
    );
    this.faults.push(...choices.problems);
    this.row = Object.assign(new BindingRow(), {
      id: before?.id ?? newId(),
      createdAt: before?.createdAt ?? new Date(),
      version: (before?.version ?? 0) + 1,
      botId: bot.id,
      bot,
      resourceId: resource.id,
      resource,
      prefix,
      limits: Object.fromEntries(usable),
      credentials: choices.credentials,
    });
    this.catalog = new Catalog([...others, this.row], toolSets);
  }

  /** Throws unless it can be saved. */
  requireSound(): void {
    const messages = this.faults.slice(0, 10).map(({ message }) => message);
    if (messages.length > 0) throw new ApiError('INVALID_PARAM', messages.join(' '));
    const clash = this.clash();
    if (clash) throw new ApiError('CONFLICT', clash);
  }

  preview(call: BindingDraft['call']): BindingPreview {
    const clash = this.clash();
    const tools = this.catalog.all.filter(({ grant }) => grant.row === this.row);
    const called = tools.find(({ tool }) => tool.name === call?.tool);
    return {
      problems: clash ? [...this.faults, { field: 'prefix', message: clash }] : this.faults,
      prefix: this.row.prefix,
      tools: tools.map(({ name, tool, listing: { allowed, rule } }) => ({
        name: tool.name,
        calledAs: name,
        allowed,
        rule,
      })),
      warnings: warningsOn(this.row, this.catalog),
      unrestricted: unrestrictedIn(this.row, this.catalog),
      grantsUnconfinedShell: hasUnconfinedShell(this.row, this.catalog),
      verdict: call && verdictOn(called, call.arguments ?? {}),
    };
  }

  private clash(): string | undefined {
    const { row, catalog } = this;
    const isTwin = (other: BindingRow): boolean =>
      other !== row && foldToolName(other.prefix) === foldToolName(row.prefix);
    if (row.prefix && catalog.bindings.some(isTwin)) {
      return `Another binding of this bot has the prefix "${row.prefix}". Choose another.`;
    }
    const clash = catalog.clashes.find(
      ({ withheld, holder }) => withheld.grant.row === row || holder.grant.row === row,
    );
    return clash && `The bot would have two tools named ${clash.holder.name}. Choose another prefix.`;
  }
}

/** The name that an MCP server or a plugin has in its agent's config, as in `mcp:wiki`. Otherwise the agent's. */
function shortNameOf({ source, agent }: ResourceRow): string {
  return /^(?:mcp|plugin):(.+)/.exec(source)?.[1] ?? agent.name;
}

function verdictOn(bound: BoundTool | undefined, args: unknown): DraftVerdict {
  if (!bound)
    return { allowed: false, rule: 'the resource has no such tool', message: 'There is no such tool.' };
  const verdict = bound.listing.allowed ? judge(bound, args) : bound.listing;
  return {
    allowed: verdict.allowed,
    rule: verdict.rule,
    message: verdict.allowed ? undefined : verdict.message,
  };
}

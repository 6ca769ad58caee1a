import { compilePolicy, decide, type Allowed, type Policy, type Refused, type Verdict } from '#common/policy';
import { locationOf } from '#server/agents';
import { isJsonObject } from '#server/core';
import { exposedName, foldToolName, type Tool } from '#server/resources';
import type { BindingRow } from './binding.entity.js';
import { choicesOf, type Secrets, secretsOf } from './credential-choices.js';

/** An agent declares each of these for as long as it has a tool that takes it, so none is left when one goes. */
const BUILT_IN_DIMENSIONS = ['paths', 'commands', 'images', 'hosts'];

/** The dimensions that a binding limits, and that its resource has stopped enforcing. */
export function lapsedDimensions({ limits, resource }: BindingRow): string[] {
  const enforced = [
    'tools',
    ...resource.dimensions,
    ...(resource.type === 'agent' ? BUILT_IN_DIMENSIONS : []),
  ];
  return Object.keys(limits).filter((dimension) => !enforced.includes(dimension));
}

/** A binding, compiled for deciding calls. */
export class Grant {
  readonly policy: Policy;
  /** Goes to the agent with each call, for its own check. */
  readonly limitsJson: string;
  readonly location: string;
  /** As the audit log names it. */
  readonly target: { id: string; name: string };

  /** Set when the binding cannot be honoured as it was saved. It then allows nothing. */
  readonly suspension: Refused | undefined;
  /** Undefined when it has no credentials. */
  readonly secrets: Secrets | undefined;

  /** `values` are credentials by id. A draft makes no calls, and goes without. */
  constructor(
    readonly row: BindingRow,
    values?: ReadonlyMap<string, string>,
  ) {
    this.policy = compilePolicy(row.limits, row.resource.host);
    this.limitsJson = JSON.stringify(row.limits);
    this.location = locationOf(row.resource.agent);
    this.target = { id: row.id, name: row.resource.name };
    const [lapsed] = lapsedDimensions(row);
    const unreadable = values && choicesOf(row).find(([, id]) => !values.has(id));
    if (lapsed !== undefined) this.suspension = suspend(lapsed, 'the resource no longer enforces it');
    else if (unreadable) this.suspension = suspend('credentials', `"${unreadable[0]}" cannot be decrypted`);
    else if (values) this.secrets = secretsOf(row, values);
  }
}

function suspend(dimension: string, reason: string): Refused {
  return {
    allowed: false,
    dimension,
    value: '',
    rule: `${dimension}: ${reason}`,
    message: 'This tool is not available.',
  };
}

/** A tool under the name that one binding gives it. */
export interface BoundTool {
  name: string;
  tool: Tool;
  grant: Grant;
  /** Whether the bot may see it at all. */
  listing: Verdict;
}

export const SCHEMA_RULE = "the tool's schema";

/** Checks a call's arguments: against the tool's schema, then against the binding's limits. */
export function judge(
  { tool, grant }: BoundTool,
  args: unknown,
): Allowed | Omit<Refused, 'dimension' | 'value'> {
  if (!isJsonObject(args))
    return { allowed: false, rule: SCHEMA_RULE, message: 'The arguments must be a JSON object.' };
  const fault = tool.checkArguments(args);
  if (fault === undefined) return decide(grant.policy, tool, args);
  return {
    allowed: false,
    rule: SCHEMA_RULE,
    message: `The arguments do not fit the tool's schema: ${fault}.`,
  };
}

/** All that one bot's bindings reach, whether or not its agents are online. */
export class Catalog {
  /** Hidden tools too. */
  readonly all: BoundTool[];
  /** What the bot may see, in a stable order. */
  readonly visible: BoundTool[] = [];
  /** Allowed, but withheld because an older binding or tool has the name. */
  readonly clashes: { withheld: BoundTool; holder: BoundTool }[] = [];
  /** Has the hidden tools too, so that the record of a call to one can name the rule. */
  private readonly byName = new Map<string, BoundTool>();

  constructor(
    readonly bindings: BindingRow[],
    toolSets: Map<string, Tool[]>,
    credentialValues?: ReadonlyMap<string, string>,
  ) {
    this.all = bindings.flatMap((row) => {
      const grant = new Grant(row, credentialValues);
      return (toolSets.get(row.resourceId) ?? []).map((tool) => {
        return {
          name: exposedName(row.prefix, tool.alias.alias),
          tool,
          grant,
          listing: grant.suspension ?? decide(grant.policy, tool),
        };
      });
    });
    const holders = new Map<string, BoundTool>();
    // The older claim wins, so that no name changes its meaning when a binding or a tool arrives.
    for (const bound of this.all.sort((a, b) => claimedAt(a) - claimedAt(b))) {
      const holder = holders.get(foldToolName(bound.name));
      if (!bound.listing.allowed) {
        if (!this.byName.has(bound.name)) this.byName.set(bound.name, bound);
      } else if (holder) this.clashes.push({ withheld: bound, holder });
      else {
        holders.set(foldToolName(bound.name), bound);
        this.byName.set(bound.name, bound);
        this.visible.push(bound);
      }
    }
  }

  visibleThrough({ id }: BindingRow): BoundTool[] {
    return this.visible.filter(({ grant }) => grant.row.id === id);
  }

  find(name: string): BoundTool | undefined {
    return this.byName.get(name);
  }
}

function claimedAt({ tool, grant }: BoundTool): number {
  return Math.max(tool.alias.since, grant.row.createdAt.getTime());
}

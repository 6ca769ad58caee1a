import type { Binding, BindingPreview, BindingRequest, Resource } from '#common/contracts';

/** One dimension in the editor. `lines` is the text box as typed, and outlasts a switch to "unrestricted". */
export interface Limit {
  isLimited: boolean;
  lines: string[];
}

export interface Draft {
  /** Undefined for the one that the server would choose. */
  prefix?: string;
  limits: ReadonlyMap<string, Limit>;
  /** Ids, by the resource's names for them. */
  credentials?: Binding['credentials'];
}

export const UNRESTRICTED: Limit = { isLimited: false, lines: [] };

/** Undefined where it is unrestricted. It includes any limit that the resource has since stopped enforcing. */
export function limitsOf(binding: Binding): Map<string, string[] | undefined> {
  return new Map([
    ...binding.resource.dimensions.map((name): [string, undefined] => [name, undefined]),
    ...Object.entries(binding.limits),
  ]);
}

/** A new binding starts with no tool. */
export function draftOf(binding: Binding | undefined): Draft {
  if (!binding) return { limits: new Map([['tools', { isLimited: true, lines: [] }]]) };
  const limits = [...limitsOf(binding)].map(([name, lines]): [string, Limit] => [
    name,
    lines ? { isLimited: true, lines } : UNRESTRICTED,
  ]);
  return { prefix: binding.prefix, limits: new Map(limits), credentials: binding.credentials };
}

export function dimensionsOf(draft: Draft, resource: Resource): string[] {
  return [...new Set([...resource.dimensions, ...draft.limits.keys()])];
}

export function patternsOf({ lines }: Limit): string[] {
  return [...new Set(lines.map((line) => line.trim()).filter(Boolean))];
}

/** What saving sends. */
export function requestOf({ prefix, limits, credentials }: Draft): Omit<BindingRequest, 'resourceId'> {
  const lists = [...limits].filter(([, limit]) => limit.isLimited);
  return {
    ...Object.fromEntries(lists.map(([name, limit]) => [name, patternsOf(limit)])),
    prefix: prefix?.trim(),
    credentials,
  };
}

export type ToolVerdict = Pick<BindingPreview['tools'][number], 'name' | 'allowed' | 'rule'>;

/** As a pattern, a name with a wildcard or with spaces around it would match other tools. */
export function canBeNamed(tool: string): boolean {
  return !tool.includes('*') && tool === tool.trim();
}

/** The glob among `patterns` that admits a tool, going by the server's last verdict. */
export function globOf(verdict: ToolVerdict | undefined, patterns: ReadonlySet<string>): string | undefined {
  const pattern = verdict?.allowed ? verdict.rule.replace(/^tools: /, '') : '';
  return pattern.includes('*') && patterns.has(pattern) ? pattern : undefined;
}

export function withTool(limit: Limit, tool: string): Limit {
  return { isLimited: true, lines: [...patternsOf(limit), tool] };
}

/**
 * Always gives a limit, if only an empty one. Where "unrestricted" or a glob admitted the tool, the names of the other
 * tools that it admitted take its place.
 */
export function withoutTool(limit: Limit, tool: string, verdicts: readonly ToolVerdict[]): Limit {
  const others = verdicts.filter(({ name, allowed }) => allowed && name !== tool && canBeNamed(name));
  if (!limit.isLimited) return { isLimited: true, lines: others.map(({ name }) => name) };
  const patterns = new Set(patternsOf(limit));
  const glob = globOf(
    verdicts.find(({ name }) => name === tool),
    patterns,
  );
  const lines = [...patterns].flatMap((pattern) =>
    pattern === glob
      ? others.filter((other) => globOf(other, patterns) === glob).map(({ name }) => name)
      : pattern,
  );
  return { isLimited: true, lines: lines.filter((line) => line !== tool) };
}

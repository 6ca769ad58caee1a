import type { DraftProblem } from '#common/contracts';
import { clip } from '#server/core';
import { Blanker } from '#server/credentials';
import type { ResourceRow } from '#server/resources';
import type { BindingRow } from './binding.entity.js';

/** A binding's credentials, decrypted. */
export interface Secrets {
  /** Goes to the agent with each call. */
  json: string;
  blanker: Blanker;
}

/** Names and ids. A choice that the resource has stopped asking for is not sent. */
export function choicesOf({ credentials, resource }: BindingRow): [string, string][] {
  return Object.entries(credentials).filter(([name]) =>
    resource.credentials.some((need) => need.name === name),
  );
}

export function secretsOf(row: BindingRow, values: ReadonlyMap<string, string>): Secrets | undefined {
  const byName = new Map(choicesOf(row).map(([name, id]) => [name, values.get(id) as string]));
  if (byName.size === 0) return undefined;
  return { json: JSON.stringify(Object.fromEntries(byName)), blanker: new Blanker(byName.values()) };
}

export function unmetNeeds({
  credentials,
  resource,
}: Pick<BindingRow, 'credentials' | 'resource'>): string[] {
  return resource.credentials
    .filter(({ name, required }) => required && !Object.hasOwn(credentials, name))
    .map(({ name }) => name);
}

/** No message repeats what was given as an id, in case it is the secret itself. */
export function checkChoices(
  wanted: Record<string, unknown>,
  resource: ResourceRow,
  before: BindingRow | undefined,
  knownIds: ReadonlySet<string>,
): { credentials: Record<string, string>; problems: DraftProblem[] } {
  const needs = resource.credentials.map(({ name }) => name);
  const chosen: [string, string][] = [];
  const problems: DraftProblem[] = [];
  const report = (name: string, reason: string): number =>
    problems.push({ field: `credentials.${name}`, message: `credentials: ${reason}.` });
  for (const [name, id] of Object.entries(wanted)) {
    if (!needs.includes(name)) {
      // A choice that was saved while the resource still asked for it is dropped.
      if (before?.credentials[name] === id) continue;
      report(name, `this resource takes no "${clip(name, 64)}"; it takes ${needs.join(', ') || 'none'}`);
    } else if (typeof id === 'string' && knownIds.has(id.toLowerCase()))
      chosen.push([name, id.toLowerCase()]);
    else report(name, `"${name}" must be the id of a credential of this workspace`);
  }
  for (const name of unmetNeeds({ credentials: wanted as Record<string, string>, resource }))
    report(name, `this resource needs "${name}"; choose a credential for it`);
  return { credentials: Object.fromEntries(chosen), problems };
}

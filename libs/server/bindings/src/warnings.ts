import type { BindingRow } from './binding.entity.js';
import { type Catalog, lapsedDimensions } from './catalog.js';
import { unmetNeeds } from './credential-choices.js';

function hasShell(row: BindingRow, catalog: Catalog): boolean {
  const guards = catalog.visibleThrough(row).flatMap(({ tool }) => tool.guards ?? []);
  return row.limits['commands']?.length !== 0 && guards.some(({ dimension }) => dimension === 'commands');
}

/** Where commands cannot be confined, the agent refuses them under a limit on paths, unless its owner has waived that. */
const refusesCommands = ({ resource, limits }: BindingRow): boolean =>
  resource.confinement === 'unavailable' && limits['paths'] !== undefined;

export function hasUnconfinedShell(row: BindingRow, catalog: Catalog): boolean {
  return row.resource.confinement !== 'confined' && !refusesCommands(row) && hasShell(row, catalog);
}

/** Leaves out a dimension that only tools which the binding hides would take. */
export function unrestrictedIn(row: BindingRow, catalog: Catalog): string[] {
  const visible = catalog.visibleThrough(row);
  const all = catalog.all.filter(({ grant }) => grant.row === row);
  const takes = (tools: typeof all, dimension: string): boolean =>
    tools.some(({ tool }) => tool.guards?.some((guard) => guard.dimension === dimension));
  return row.resource.dimensions.filter(
    (dimension) =>
      !row.limits[dimension] && visible.length > 0 && (takes(visible, dimension) || !takes(all, dimension)),
  );
}

/** Says where a binding grants more or less than it seems to. */
export function warningsOn(row: BindingRow, catalog: Catalog): string[] {
  const { limits } = row;
  const tools = catalog.visibleThrough(row).map(({ tool }) => tool);
  const warnings = catalog.clashes
    .filter(({ withheld }) => withheld.grant.row.id === row.id)
    .map(
      ({ withheld, holder }) =>
        `${withheld.name} is withheld, because ${holder.grant.target.name} has that name. Change the prefix.`,
    );
  const lapsed = lapsedDimensions(row).join(', ');
  const suspension = catalog.all.find(({ grant }) => grant.row.id === row.id)?.grant.suspension;
  if (lapsed) {
    warnings.push(
      `The resource no longer enforces ${lapsed}, so this binding allows nothing until it does again, or you lift that limit.`,
    );
  } else if (suspension) {
    warnings.push(
      'One of its credentials cannot be decrypted, so this binding allows nothing. Replace that value.',
    );
  } else if (tools.length === 0)
    warnings.push('This binding allows none of the tools that the resource has now.');
  for (const name of unmetNeeds(row))
    warnings.push(`The resource needs the credential "${name}", and none is chosen.`);

  const undeclared = tools.filter(({ guards }) => !guards).map(({ name }) => name);
  const limited = Object.keys(limits).filter((dimension) => dimension !== 'tools');
  if (undeclared.length > 0 && limited.length > 0) {
    warnings.push(
      `Limits on ${new Intl.ListFormat('en-GB').format(limited)} do not reach ${undeclared.join(', ')}.`,
    );
  }
  if (refusesCommands(row) && hasShell(row, catalog)) {
    warnings.push(
      'This machine cannot confine commands, so they are refused while the binding limits paths.',
    );
  }
  if (hasUnconfinedShell(row, catalog)) {
    const unreached = limits['paths'] ? ' The limit on paths does not reach them.' : '';
    warnings.push(
      `Commands on this machine are not confined: they have its owner's whole account.${unreached}`,
    );
  }
  return warnings;
}

import type { Command } from 'commander';
import type { Binding, Resource } from '#common/contracts';
import { CliError } from '../failure.js';
import { append, splitPair } from './options.js';

/** The dimensions that have an option of their own, by that option. */
const SHORTHANDS = { tool: 'tools', path: 'paths', command: 'commands', image: 'images' } as const;

type Shorthand = keyof typeof SHORTHANDS;
type Limits = Binding['limits'];

export type LimitOptions = Partial<Record<Shorthand | 'allow' | 'none' | 'unrestricted', string[]>>;

/** The new list of each dimension that was mentioned. `undefined` is no limit. */
export type LimitChanges = Map<string, string[] | undefined>;

export function addLimitOptions(command: Command): Command {
  for (const [flag, dimension] of Object.entries(SHORTHANDS))
    command.option(`--${flag} <pattern>`, `allow these ${dimension} (repeatable; quote it)`, append);
  return command
    .option(
      '--allow <dimension=pattern>',
      'allow these in any dimension of the resource (repeatable)',
      append,
    )
    .option('--none <dimension>', 'allow nothing in it (repeatable)', append)
    .option('--unrestricted <dimension>', 'allow everything in it (repeatable)', append);
}

export function readLimitChanges(options: LimitOptions): LimitChanges {
  const changes: LimitChanges = new Map();
  const allowed = [
    ...Object.keys(SHORTHANDS).flatMap((flag) =>
      (options[flag as Shorthand] ?? []).map((pattern) => [flag, pattern] as const),
    ),
    ...(options.allow ?? []).map((text) => splitPair(text, '--allow DIMENSION=PATTERN')),
  ];
  for (const [name, pattern] of allowed)
    changes.set(fullName(name), [...(changes.get(fullName(name)) ?? []), pattern]);
  const set = (dimension: string, patterns: string[] | undefined): void => {
    if (changes.has(dimension)) {
      throw new CliError(
        'INVALID_PARAM',
        `Use only one of patterns, --none and --unrestricted for ${dimension}.`,
      );
    }
    changes.set(dimension, patterns);
  };
  for (const dimension of new Set(options.none?.map(fullName))) set(dimension, []);
  for (const dimension of new Set(options.unrestricted?.map(fullName))) set(dimension, undefined);
  return changes;
}

export function changeLimits(resource: Resource, current: Limits, changes: LimitChanges): Limits {
  const limits = new Map(Object.entries(current));
  const known = [...new Set([...resource.dimensions, ...limits.keys()])];
  for (const [name, patterns] of changes) {
    // The server would never see a mistyped name after --unrestricted.
    if (!known.includes(name) && (patterns || !Object.values<string>(SHORTHANDS).includes(name))) {
      throw new CliError(
        'INVALID_PARAM',
        `"${name}" is not a dimension of ${resource.name}. Use one of ${known.join(', ')}.`,
      );
    }
    if (patterns) limits.set(name, patterns);
    else limits.delete(name);
  }
  return Object.fromEntries(limits);
}

/** By label: each dimension of the resource, and any other that the binding still limits. */
export function describeLimits({ limits, resource }: Binding): Record<string, string[]> {
  const lines = new Map(resource.dimensions.map((dimension) => [dimension, ['(unrestricted)']]));
  for (const [dimension, patterns] of Object.entries(limits))
    lines.set(dimension, patterns.length > 0 ? patterns : ['(none allowed)']);
  return Object.fromEntries(
    [...lines].map(([name, text]) => [name.charAt(0).toUpperCase() + name.slice(1), text]),
  );
}

/** `path` and `Paths` are `paths`. */
function fullName(text: string): string {
  const name = text.trim();
  return Object.entries(SHORTHANDS).find((words) => words.includes(name.toLowerCase()))?.[1] ?? name;
}

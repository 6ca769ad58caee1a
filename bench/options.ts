import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { TARGETS, type TargetName } from './targets/target.js';

export const SUITE_NAMES = ['calls', 'scale', 'log', 'tools', 'sources', 'start', 'console'] as const;
export type SuiteName = (typeof SUITE_NAMES)[number];

export interface Options {
  suites: SuiteName[];
  only: TargetName[];
  rounds: number;
  seconds: number;
  /** Each suite that stores records has its own default. */
  records?: number;
  json?: boolean;
  profile?: string;
}

const ALL_TARGETS: TargetName[] = Object.values(TARGETS).flat();
const TARGETS_BY_NAME = new Map<string, readonly TargetName[]>([
  ...Object.entries(TARGETS),
  ...ALL_TARGETS.map((target) => [target, [target]] as const),
]);
const TARGET_CHOICES = [...TARGETS_BY_NAME.keys()].join(', ');

function parseTargets(list: string): TargetName[] {
  const names = list.toLowerCase().match(/[^,\s]+/g) ?? [''];
  const chosen = names.flatMap((name) => {
    const targets = TARGETS_BY_NAME.get(name);
    if (!targets) throw new InvalidArgumentError(`"${name}" is none of ${TARGET_CHOICES}.`);
    return targets;
  });
  return ALL_TARGETS.filter((target) => chosen.includes(target));
}

function between(min: number, max: number, kind: 'number' | 'whole number'): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (value >= min && value <= max && (kind === 'number' || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${kind} from ${min} to ${max}.`);
  };
}

/** `npm run` moves to the repository, and leaves the caller's folder in INIT_CWD. */
function fromCallersFolder(path: string): string {
  return resolve(process.env['INIT_CWD'] ?? '.', path);
}

export function parseOptions(argv: string[]): Options {
  const command = new Command('npm run bench --')
    .description('Measures Gatehouse beside other MCP gateways. See docs/performance.md.')
    .addArgument(
      new Argument('[suites...]', 'what to measure').choices([...SUITE_NAMES, 'all']).default(['calls']),
    )
    .option('--only <targets>', `some of ${TARGET_CHOICES}`, parseTargets)
    .option('--rounds <count>', 'rounds for each target', between(1, 100, 'whole number'), 5)
    .option('--seconds <length>', 'length of a round', between(0.05, 60, 'number'), 2)
    .option('--records <count>', 'log records for scale and log', between(10_000, 50_000_000, 'whole number'))
    .option('--json', 'print JSON in place of Markdown')
    .option('--profile <folder>', 'write CPU profiles of the server and the agent there', fromCallersFolder)
    .parse(argv, { from: 'user' });
  const [asked] = command.processedArgs as [string[]];
  return {
    only: ALL_TARGETS,
    ...command.opts<Omit<Options, 'suites' | 'only'>>(),
    suites: SUITE_NAMES.filter((suite) => asked.includes(suite) || asked.includes('all')),
  };
}

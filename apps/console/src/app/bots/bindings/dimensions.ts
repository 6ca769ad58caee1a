import type { DimensionHint } from '#common/contracts';

export interface DimensionHelp {
  label: string;
  /** In the source's own words. */
  meaning?: string;
  /** What an absent limit allows. */
  unrestricted: string;
  /** How its patterns match. */
  syntax: string;
  examples: string[];
}

const KNOWN = new Map<string, Omit<DimensionHelp, 'label'>>(
  Object.entries({
    tools: {
      unrestricted: 'every tool, and any that the resource gains later',
      syntax: '* stands for any text.',
      examples: ['read_*', '*_file'],
    },
    paths: {
      unrestricted: "any file that the agent's account can reach, but for the protected ones",
      syntax: 'A last /* is a folder and all below it.',
      examples: ['~/project/*', '/var/log/*.log'],
    },
    commands: {
      unrestricted: 'any command line',
      syntax: 'A last * is any further words.',
      examples: ['git log *', 'npm test'],
    },
    images: {
      unrestricted: 'any container image',
      syntax: 'Without a tag, it is "latest".',
      examples: ['node:*', 'ghcr.io/acme/*:*'],
    },
  }),
);

/** Any dimension that a resource declares gets an editor. The well-known ones only get better words. */
export function helpFor(dimension: string, hints: readonly DimensionHint[] = []): DimensionHelp {
  const hint = hints.find((candidate) => candidate.dimension === dimension);
  return {
    label: dimension.charAt(0).toUpperCase() + dimension.slice(1).replaceAll('_', ' '),
    meaning: hint?.description,
    ...(KNOWN.get(dimension) ?? {
      unrestricted: 'any value',
      syntax: '* stands for any text.',
      examples: hint?.example ? [hint.example] : ['name', 'name-*'],
    }),
  };
}

import { DIMENSIONS, type GuardedTool } from '#common/policy';
import { type Manifest, MANIFEST_FILE } from './manifest.js';

/** The dimensions that a plugin's tools can be limited in. */
export const guardedDimensions = (tools: readonly GuardedTool[]): string[] => [
  ...new Set(tools.flatMap(({ guards = [] }) => guards.map(({ dimension }) => dimension))),
];

/** Where the code and the manifest differ, if they do. */
export function disagreement(manifest: Manifest, tools: readonly GuardedTool[]): string | undefined {
  if (tools.length === 0) return `${manifest.main} exports no tool.`;
  const names = tools.map(({ name }) => name);
  const listed = manifest.tools ?? names;
  const declared = Object.keys(manifest.dimensions);
  const known: string[] = [...DIMENSIONS, ...declared];
  const guarded = guardedDimensions(tools);
  const problems = [
    ...names
      .filter((name) => !listed.includes(name))
      .map((name) => `The code has the tool ${name}, which ${MANIFEST_FILE} does not list.`),
    ...listed
      .filter((name) => !names.includes(name))
      .map((name) => `${MANIFEST_FILE} lists the tool ${name}, which the code does not have.`),
    ...declared
      .filter((dimension) => !guarded.includes(dimension))
      .map(
        (dimension) =>
          `${MANIFEST_FILE} declares the dimension ${dimension}, but no argument is marked with it, so it would limit nothing.`,
      ),
    ...tools.flatMap(({ name, guards = [] }) =>
      guards
        .filter(({ dimension }) => !known.includes(dimension))
        .map(
          ({ argument, dimension }) =>
            `${name} marks "${argument}" with the dimension ${dimension}, which ${MANIFEST_FILE} does not declare.`,
        ),
    ),
  ];
  return problems.slice(0, 10).join('\n') || undefined;
}

import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Child, type ChildOptions } from '#testing/harness';

export const launch = (home: string, args: string[], options: ChildOptions = {}) =>
  new Child('dist/agent/gatehouse-agent.mjs', args, home, options);

export async function run(...args: Parameters<typeof launch>) {
  const child = launch(...args);
  return { exit: await child.exit, output: child.output };
}

export async function report(home: string, args: string[], options: ChildOptions = {}) {
  const { exit, output } = await run(home, [...args, '--json'], options);
  return { exit, ...JSON.parse(output) };
}

/** As an editor saves: by a rename. */
export function save(file: string, content: string | object) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}~`, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o600 });
  renameSync(`${file}~`, file);
}

export const change = (file: string, settings: object) =>
  save(file, { ...JSON.parse(readFileSync(file, 'utf8')), ...settings });

export const defaultConfig = (home: string) => join(home, '.gatehouse/agent.yaml');

import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Machine, Protection } from '#agent/access';
import type { Plugin } from '../plugin-file.js';
import { RunningPlugin } from '../running-plugin.js';

/** A program's name is looked up on the PATH. Its path starts from here, and not from the plugin's folder. */
export const interpreterOf = (given: string | undefined): string | undefined =>
  given?.includes('/') ? resolve(given) : given;

/** Loads the code as the agent will, and gives the names of its tools. Throws if the agent would refuse it. */
export async function tryOut(plugin: Plugin, python?: string, passEnv: string[] = []): Promise<string[]> {
  const host = { platform: process.platform, home: homedir(), cwd: process.cwd() };
  const machine = new Machine(
    { host, ownerLimits: {}, waiveConfinement: false, passEnv },
    new Protection(() => [], []),
  );
  const events = { changed: (): void => undefined, warn: (): void => undefined };
  const running = await RunningPlugin.start(plugin, { machine, events, python });
  const { toolNames } = running;
  await running.close();
  return toolNames;
}

import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** The agent's own folder. */
export const AGENT_DIR = join(homedir(), '.gatehouse');

export const DEFAULT_CONFIG_FILE = join(AGENT_DIR, 'agent.yaml');

export function backupOf(configFile: string): string {
  return `${configFile}.bak`;
}

/** The file that this process was started from. */
export function ownProgram(): string {
  return realpathSync(process.argv[1] ?? '');
}

/** All of the agent's code: the program, the parts that it loads on demand, and what runs in its children. */
export function programFolder(): string {
  return dirname(ownProgram());
}

import { spawn, spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENT_DIR, ownProgram } from '#agent/config';
import { CONNECTED } from './reporter.js';
import { DRAIN_MS } from './start.js';
import { print } from './terminal.js';

export const LOG_FILE = join(AGENT_DIR, 'agent.log');
export const PID_FILE = join(AGENT_DIR, 'agent.pid');

const CONNECT_WAIT_MS = 10_000;

/** Ends the agent that an earlier set-up started, if it still runs. */
export async function stopBackgroundAgent(): Promise<void> {
  const pid = existsSync(PID_FILE) ? Number(readFileSync(PID_FILE, 'utf8')) : 0;
  if (!isAgent(pid)) return;
  print(`Stopping the running agent (process ${pid}) once its calls finish.`);
  process.kill(pid, 'SIGTERM');
  if (!(await until(() => !isAgent(pid), DRAIN_MS + 5000))) process.kill(pid, 'SIGKILL');
}

/** After a reboot the stored number may be some other program's. */
function isAgent(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  return /gatehouse-agent\S* start/.test(commandLineOf(pid));
}

function commandLineOf(pid: number): string {
  // Small Linux images have no ps.
  if (process.platform !== 'linux')
    return String(spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)]).stdout);
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch {
    return '';
  }
}

export interface Started {
  state: 'connected' | 'trying' | 'exited';
  log: string;
}

/** Starts an agent that outlives this terminal, and waits to see how it fares. */
export async function startBackgroundAgent(): Promise<Started> {
  if (existsSync(LOG_FILE)) renameSync(LOG_FILE, `${LOG_FILE}.1`);
  const output = openSync(LOG_FILE, 'a', 0o600);
  const child = spawn(process.execPath, [ownProgram(), 'start'], {
    cwd: homedir(),
    env: { ...process.env, GATEHOUSE_AGENT_KEY: undefined },
    detached: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  writeFileSync(PID_FILE, `${child.pid ?? ''}\n`);

  const log = (): string => readFileSync(LOG_FILE, 'utf8');
  const exited = (): boolean => child.exitCode !== null || child.signalCode !== null;
  const settled = await until(() => exited() || log().includes(CONNECTED), CONNECT_WAIT_MS);
  return { state: exited() ? 'exited' : settled ? 'connected' : 'trying', log: log() };
}

/** Polls, since neither the end of a stranger process nor a line in a file gives a portable event. */
async function until(condition: () => boolean, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  while (!condition()) {
    if (performance.now() > deadline) return false;
    await sleep(50);
  }
  return true;
}

import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { attempt } from '#agent/access';
import { AGENT_DIR, DEFAULT_CONFIG_FILE, ownProgram } from '#agent/config';
import { commandFor, isDefault, logFileOf, pidFileOf } from './agent-files.js';
import { EXIT } from './exit-codes.js';
import { LogReader } from './log-file.js';
import { until } from './poll.js';
import { birthOf, commandLineOf } from './process-birth.js';
import { CONNECTED, FINAL_MESSAGES } from './reporter.js';
import { type AgentProcess, findRunning, isAlive, runningAgents } from './run-record.js';
import { installedService, type Service } from './service/service.js';
import { STOP_LIMIT_MS } from './start.js';
import { print, printError } from './terminal.js';

const CONNECT_WAIT_MS = 10_000;

/** The process that serves this file, however it was started. */
export function findProcess(configFile: string): AgentProcess | undefined {
  return findRunning(configFile) ?? (isDefault(configFile) ? findUnrecorded(configFile) : undefined);
}

/** Version 0.1 kept only a pid file. After a reboot its number may be some other program's, or another agent's. */
function findUnrecorded(configFile: string): AgentProcess | undefined {
  const pid = Number(attempt(() => readFileSync(pidFileOf(configFile), 'utf8')));
  const birth = birthOf(pid);
  if (!birth || runningAgents().some((other) => other.pid === pid)) return undefined;
  return /gatehouse-agent\S* start$/.test(commandLineOf(pid))
    ? { pid, birth, startedBy: 'background' }
    : undefined;
}

/** Waits until it has gone. With `now`, its running calls are cut off. */
export async function stopProcess(agent: AgentProcess, { now = false } = {}): Promise<void> {
  const signal = (name: NodeJS.Signals): void => {
    try {
      if (isAlive(agent)) process.kill(agent.pid, name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  };
  const hasEnded = (): boolean => !isAlive(agent);
  signal('SIGTERM');
  // Another kind, since two of one kind may arrive as one.
  if (now) signal('SIGINT');
  if (await until(hasEnded, now ? 5000 : STOP_LIMIT_MS)) return;
  signal('SIGKILL');
  if (!(await until(hasEnded, 5000))) throw new Error(`The agent (process ${agent.pid}) does not end.`);
}

/**
 * Stops the agent that serves this file, if one does, and starts it again: as the service if that is installed, else in
 * the background. Prints how it fares, and gives the exit code.
 */
export async function restartAgent(configFile = DEFAULT_CONFIG_FILE): Promise<number> {
  const service = installedService(configFile);
  const running = findProcess(configFile);
  if (running) {
    print(`Stopping the running agent (process ${running.pid}) once its calls finish.`);
    await stopProcess(running);
  }
  const { state, lines } = await startAndWatch(configFile, service);
  for (const line of lines) print(`  ${line}`);
  if (state === 'exited') {
    printError('The agent stopped, for the reason above.');
    return EXIT.failed;
  }
  const where = service ? `as the ${service.manager} service ${service.name}` : 'in the background';
  if (state === 'connected') print(`The agent is connected, and runs ${where}.`);
  else printError(`The agent has not connected yet. It keeps trying ${where}.`);
  const next =
    state === 'connected'
      ? `To stop it: ${commandFor(configFile, 'stop')}`
      : `To find the cause: ${commandFor(configFile, 'doctor')}`;
  print(`Its log is ${logFileOf(configFile)}. ${next}`);
  return state === 'connected' ? EXIT.ok : EXIT.failed;
}

async function startAndWatch(
  configFile: string,
  service: Service | undefined,
): Promise<{ state: 'connected' | 'trying' | 'exited'; lines: string[] }> {
  mkdirSync(AGENT_DIR, { recursive: true, mode: 0o700 });
  const reader = new LogReader(logFileOf(configFile));
  reader.read();
  const lines: string[] = [];
  const hasSaid = (text: string): boolean => lines.some((line) => line.includes(`Z ${text}`));
  let hasExited = (): boolean => Object.values(FINAL_MESSAGES).some(hasSaid);
  if (service) await service.restart();
  else hasExited = startInBackground(configFile);
  const settled = await until(() => {
    lines.push(...reader.read());
    return hasExited() || hasSaid(CONNECTED);
  }, CONNECT_WAIT_MS);
  reader.close();
  return { state: hasExited() ? 'exited' : settled ? 'connected' : 'trying', lines };
}

/** Starts an agent that outlives this terminal. Gives a function that says whether it has exited. */
function startInBackground(configFile: string): () => boolean {
  // Only for what Node itself prints as it dies: the agent writes its own lines.
  const crashes = openSync(logFileOf(configFile), 'a', 0o600);
  const child = spawn(
    process.execPath,
    [ownProgram(), 'start', '--started-by', 'background', '-c', configFile],
    {
      cwd: homedir(),
      env: { ...process.env, GATEHOUSE_AGENT_KEY: undefined },
      detached: true,
      stdio: ['ignore', 'ignore', crashes],
    },
  );
  closeSync(crashes);
  writeFileSync(pidFileOf(configFile), `${child.pid ?? ''}\n`);
  return () => child.exitCode !== null || child.signalCode !== null;
}

import { spawnSync } from 'node:child_process';

/** Which agent a service runs, and as whom. */
export interface Owner {
  configFile: string;
  /** From `idOf`. */
  id: string;
  home: string;
  uid: number;
}

export interface Launch {
  argv: string[];
  /** No secrets: anyone on the machine can read a service's definition. */
  environment: Record<string, string>;
  logFile: string;
  stopSeconds: number;
}

/** One agent's place in the machine's service manager, whether or not it is installed there. */
export interface Service {
  manager: 'systemd' | 'launchd';
  name: string;
  file: string;
  /** The settings file as it stands in `file`. */
  configArgument: string;
  render(launch: Launch): string;
  /** Has it start by itself from now on, but not yet. */
  enable(): void;
  restart(): Promise<void> | void;
  stop(): void;
  /** The reverse of `enable`. Calls `removeFile` at the right moment. */
  disable(removeFile: () => void): void;
  /** When it starts by itself, and what to do if that is not enough. */
  lifetime(): string;
}

const COMMAND_LIMIT_MS = 90_000;

export function tryToRun(program: string, ...args: string[]): { ok: boolean; output: string } {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    encoding: 'utf8',
    timeout: COMMAND_LIMIT_MS,
  });
  return { ok: status === 0, output: error?.message ?? (stdout + stderr).trim() };
}

export function run(advice: string, program: string, ...args: string[]): void {
  const { ok, output } = tryToRun(program, ...args);
  if (!ok) throw new Error(`"${[program, ...args].join(' ')}" failed: ${output}\n${advice}`);
}

import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { attempt } from '#agent/access';
import type { Environment } from './environment.js';
import { CappedOutput } from './output.js';

/** The number that the first of `Launch.inputs` has in the program. The supervisor uses those below. */
export const FIRST_INPUT_FD = 5;

export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Environment;
  /** Descriptors to pass on, or text that the program can read from one. */
  inputs?: readonly (number | string)[];
}

export interface Exit {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  code: number;
  stdout: string;
  stderr: string;
}

// Descriptor 3 is a line to the agent. However the agent dies, it closes, and the watcher ends the process group.
// The exit code goes back on it. Output passes through real pipes, because Node's are sockets, on which writing to
// /dev/stdout fails. `command -p` keeps a `cat` that a bot put on PATH from running outside the sandbox.
const SUPERVISOR = `
{ read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 &
{ { "$@" 2>&1 >&4 3>&- 4>&-; echo $? >&3; } | command -p cat >&2; } 4>&1 | command -p cat
kill $!; wait $! 2>/dev/null`;

/** How long an unconfined background process may hold the output open after its command has ended. */
const STRAGGLER_GRACE_MS = 1000;
const KILLED = 137;

/** Linux lists children, which finds those that left the process group. */
export function descendantsOf(pid: number): number[] {
  const threads = attempt(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads
    .flatMap(
      (thread) =>
        attempt(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8'))?.match(/\d+/g) ?? [],
    )
    .flatMap((child) => [Number(child), ...descendantsOf(Number(child))]);
}

/** Runs a program to its end. When it ends, or `signal` aborts, everything that it started is killed. */
export function runProcessTree({ argv, cwd, env, inputs = [] }: Launch, signal: AbortSignal): Promise<Exit> {
  signal.throwIfAborted();
  // A session of its own also takes the agent's terminal out of reach.
  const child = spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', ...argv], {
    cwd,
    env,
    detached: true,
    stdio: [
      'ignore',
      'pipe',
      'pipe',
      'pipe',
      'ignore',
      ...inputs.map((input) => (typeof input === 'string' ? 'pipe' : input)),
    ],
  });
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    const { pid } = child;
    if (pid === undefined) return;

    const streams = child.stdio as unknown as (Duplex | null)[];
    // A program that ends early resets its streams. Its exit code tells the story.
    for (const stream of streams) stream?.on('error', () => undefined);
    inputs.forEach(
      (input, index) => typeof input === 'string' && streams[FIRST_INPUT_FD + index]?.end(input).resume(),
    );
    const [stdout, stderr] = [new CappedOutput(), new CappedOutput()];
    streams[1]?.on('data', (chunk: Buffer) => stdout.add(chunk));
    streams[2]?.on('data', (chunk: Buffer) => stderr.add(chunk));

    const kill = (target: number): unknown => attempt(() => process.kill(target, 'SIGKILL'));
    const killTree = (): void => [-pid, ...descendantsOf(pid)].forEach(kill);
    let code = KILLED;
    let grace: NodeJS.Timeout | undefined;
    streams[3]?.once('data', (line: Buffer) => {
      code = Number(line.toString());
      grace = setTimeout(killTree, STRAGGLER_GRACE_MS);
    });
    signal.addEventListener('abort', killTree);
    child.on('exit', () => {
      signal.removeEventListener('abort', killTree);
      kill(-pid);
    });
    child.on('close', () => {
      clearTimeout(grace);
      if (signal.aborted) reject(signal.reason as Error);
      else resolve({ code, stdout: stdout.toString(), stderr: stderr.toString() });
    });
  });
}

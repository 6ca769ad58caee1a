import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import type { Environment } from '#agent/processes';

// Its input is a line to the agent, which closes however the agent dies. A service manager's stop does not end it.
const WAIT = `trap '' HUP INT TERM; told=$(command -p cat)`;

/** A shell script that runs when it is asked to, or else when the agent dies. */
export class Cleanup {
  private readonly input: Writable | undefined;
  private readonly ended: Promise<unknown>;

  constructor(script: string, args: readonly string[], env: Environment) {
    const child = spawn('/bin/sh', ['-c', `${WAIT}\n${script}`, 'sh', ...args], {
      cwd: '/',
      env,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.ended = new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
    // Node leaves it out when the process has no descriptors to spare.
    this.input = (child.stdin as Writable | undefined)?.on('error', () => undefined);
  }

  /** The script finds this in `$told`. */
  tell(text: string): void {
    this.input?.write(text);
  }

  async run(): Promise<void> {
    this.input?.end();
    await this.ended;
  }
}

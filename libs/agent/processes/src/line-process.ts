import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Duplex, Writable } from 'node:stream';
import { attempt } from '#agent/access';
import { type LineHandlers, LineSplitter } from './line-splitter.js';
import { descendantsOf, type Launch } from './process-tree.js';

export interface LineProcessOptions extends Omit<Launch, 'inputs'>, LineHandlers {
  maxLineBytes: number;
  /** Lines travel both ways on descriptor 4, and stdout counts as stderr, so a stray print does no harm. */
  ownChannel?: boolean;
  /** The program's diagnostics, as they come. */
  onOutput?(chunk: Buffer): void;
}

export interface ProcessEnd {
  /** As a shell reports it: 127 for a missing program, and 128 plus the number of a fatal signal. */
  code: number;
  /** The end of its diagnostics, which may hold secrets. */
  output: string;
}

const GRACE_S = 2;
const OUTPUT_BYTES = 16 * 1024;

// Descriptor 3 is a line to the agent. However the agent dies, it closes, and the watcher ends the process group.
// The watcher is no child of the program, which might wait for all of those.
const SUPERVISOR = `
( { trap '' TERM; read -r _ <&3; kill -TERM 0; command -p sleep ${GRACE_S}; kill -KILL 0; } >/dev/null 2>&1 4>&- & )
exec "$@" 3>&-`;

/** A long-lived program that speaks in lines, and that cannot outlive the agent. Nor can what it starts. */
export class LineProcess {
  /** Never rejects. */
  readonly ended: Promise<ProcessEnd>;
  private readonly child: ChildProcess;
  private readonly input: Writable | undefined;
  private output = Buffer.alloc(0);
  private batch = '';

  constructor(options: LineProcessOptions) {
    const { argv, cwd, env, ownChannel } = options;
    this.child = spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', ...argv], {
      cwd,
      env,
      detached: true,
      stdio: ownChannel ? ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'] : ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    // Node leaves these out when the process has no descriptors to spare.
    const streams = (this.child.stdio as unknown as (Duplex | null)[] | undefined) ?? [];
    // A program that ends resets its streams. Its exit code tells the story.
    for (const stream of streams) stream?.on('error', () => undefined);
    this.input = streams[ownChannel ? 4 : 0] ?? undefined;
    const lines = new LineSplitter(options.maxLineBytes, options);
    streams[ownChannel ? 4 : 1]?.on('data', (chunk: Buffer) => lines.add(chunk));
    for (const descriptor of ownChannel ? [1, 2] : [2])
      streams[descriptor]?.on('data', (chunk: Buffer) => {
        this.output = Buffer.concat([this.output, chunk]).subarray(-OUTPUT_BYTES);
        options.onOutput?.(chunk);
      });

    this.ended = new Promise((resolve) => {
      this.child.on('error', (error) => resolve({ code: 127, output: `${error.message}, in ${cwd}` }));
      this.child.on('exit', () => {
        this.signalGroup('SIGKILL');
        // Something that left the group may still hold the streams open.
        setTimeout(() => streams.forEach((stream) => stream?.destroy()), GRACE_S * 1000).unref();
      });
      this.child.on('close', (code, signal) =>
        resolve({ code: code ?? 128 + constants.signals[signal ?? 'SIGKILL'], output: this.recentOutput }),
      );
    });
  }

  /** The program and all that it has started. */
  get processIds(): number[] {
    const { pid, exitCode, signalCode } = this.child;
    return pid === undefined || exitCode !== null || signalCode ? [] : [pid, ...descendantsOf(pid)];
  }

  get recentOutput(): string {
    return this.output.toString().trim();
  }

  /** Bytes that the program has not read yet. */
  get backlog(): number {
    return (this.input?.writableLength ?? 0) + this.batch.length;
  }

  /** The lines of one turn go in one write: a system call costs more than a small call. */
  send(line: string): void {
    if (!this.batch) process.nextTick(() => this.flush());
    this.batch += `${line}\n`;
  }

  /** Closes its input and asks it to stop. What remains after the grace is killed. */
  async stop(): Promise<ProcessEnd> {
    const members = this.processIds;
    this.flush();
    this.input?.end();
    if (members.length > 0) this.signalGroup('SIGTERM');
    const deadline = setTimeout(() => this.child.kill('SIGKILL'), GRACE_S * 1000);
    const end = await this.ended;
    clearTimeout(deadline);
    for (const pid of members.slice(1)) attempt(() => process.kill(pid, 'SIGKILL'));
    return end;
  }

  private flush(): void {
    if (this.batch) this.input?.write(this.batch);
    this.batch = '';
  }

  private signalGroup(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    if (pid !== undefined) attempt(() => process.kill(-pid, signal));
  }
}

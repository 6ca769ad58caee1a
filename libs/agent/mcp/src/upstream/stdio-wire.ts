import { existsSync } from 'node:fs';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { LineProcess, type ProcessEnd, residentMegabytes } from '#agent/processes';
import { Refusal } from '#agent/sources';
import { LINK_LIMITS } from '#common/protocol';
import { valueOf } from '#common/json-text';
import type { Program } from '../settings/server-settings.js';
import { MESSAGE_BYTES } from './requests.js';
import type { Wire, WireOwner } from './wire.js';

const MEMORY_CHECK_MS = 1000;
const STRAY_CHARACTERS = 16 * 1024;

export class StdioWire implements Wire {
  readonly outlivesLoss = false;
  readonly transport: Transport = {
    start: () => Promise.resolve(),
    send: (message) => {
      this.process.send(JSON.stringify(message));
      return Promise.resolve();
    },
    close: () => Promise.resolve(this.transport.onclose?.()),
  };
  private readonly process: LineProcess;
  private readonly memoryWatch: NodeJS.Timeout | undefined;
  /** Lines on stdout that are no messages: a banner, or the usage text that says why the program would not start. */
  private stray = '';
  private end: ProcessEnd | undefined;

  constructor(
    private readonly program: Program,
    private readonly owner: WireOwner,
  ) {
    const pass = (message: string): void => this.pass(message);
    this.process = new LineProcess({
      ...program,
      maxLineBytes: MESSAGE_BYTES,
      onLine: (line): void => owner.requests.receive(line, pass),
      onOverlong: (start, end): void => owner.requests.receiveOverlong(start, end),
    });
    const { memoryLimitMb } = program;
    if (memoryLimitMb)
      this.memoryWatch = setInterval(() => void this.checkMemory(memoryLimitMb), MEMORY_CHECK_MS).unref();
    void this.process.ended.then((end) => {
      this.end = end;
      owner.lose(this.explain(end));
    });
  }

  get output(): string {
    return `${this.stray}${this.end?.output ?? this.process.recentOutput}`.trim();
  }

  send(id: number, message: string): void {
    if (this.process.backlog <= LINK_LIMITS.backlogBytes) {
      this.process.send(message);
      return;
    }
    const busy = 'The MCP server has not read its earlier calls yet. Try again shortly.';
    this.owner.requests.fail(id, new Refusal('RATE_LIMITED', busy));
  }

  abandon(): void {
    // The cancel notification is all that stdio has.
  }

  async close(): Promise<void> {
    clearInterval(this.memoryWatch);
    await this.process.stop();
  }

  private pass(line: string): void {
    const message = valueOf(line.trim()) as Partial<JSONRPCMessage> | null | undefined;
    if (message?.jsonrpc) this.transport.onmessage?.(message as JSONRPCMessage);
    else this.stray = `${this.stray}${line}\n`.slice(-STRAY_CHARACTERS);
  }

  private explain({ code }: ProcessEnd): string {
    const {
      argv: [command = ''],
      cwd,
    } = this.program;
    if (!existsSync(cwd)) return `Its cwd, ${cwd}, does not exist.`;
    return code === 127
      ? `"${command}" was not found, or needs a program that was not (exit code 127). Give its full path.`
      : `The server ended with exit code ${code}.`;
  }

  private async checkMemory(limit: number): Promise<void> {
    const used = await residentMegabytes(this.process.processIds);
    if (used > limit)
      this.owner.lose(`The server used ${Math.ceil(used)} MB, over its memory_limit_mb of ${limit}.`);
  }
}

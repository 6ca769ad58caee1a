import { dirname, join } from 'node:path';
import type { Access } from '#agent/access';
import { programFolder } from '#agent/config';
import { buildEnvironment, LineProcess, type ProcessEnd, residentMegabytes } from '#agent/processes';
import {
  Blanker,
  Interrupted,
  notOffered,
  type Progress,
  RESULT_TOO_LARGE,
  type ToolCall,
  toolError,
} from '#agent/sources';
import { LINK_LIMITS } from '#common/protocol';
import { allowsFor } from './allows.js';
import { blankTrace } from './blanking.js';
import { ChildLog } from './child-log.js';
import { FunctionTool } from './function-tool.js';
import type { RunnerLimits, RunnerOptions } from './options.js';
import { type CallHeader, type DeclaredTool, splitLine, type Start } from './wire.js';

const CAUSE_CHARACTERS = 2000;
/** The shell's exit code for a missing program. */
const NOT_FOUND = 127;
const MEMORY_CHECK_MS = 500;
const TRACE_CHARACTERS = 8000;
const THREW = "The tool failed, and may have done part of its work. The agent's log has the cause.";
const LOST = "The tool's process ended before it answered, so it may have done part of its work.";

interface Pending {
  call: ToolCall;
  tool: FunctionTool;
  access: Access;
  resolve(result: string): void;
  reject(error: Error): void;
  allows?: (dimension: string, value: string) => boolean;
  /** Runs from the cancel until the function ends. */
  grace?: NodeJS.Timeout;
}

function argvOf({
  file,
  python = 'python3',
  sdkFolder = join(programFolder(), 'sdk'),
}: RunnerOptions): string[] {
  return /\.py$/i.test(file)
    ? [python, '-B', '-u', join(sdkFolder, 'python/host.py')]
    : [process.execPath, join(sdkFolder, 'node/host.cjs')];
}

/** One process that runs one version of one file. */
export class Child {
  /** Gives the reason if the file did not load. */
  readonly loaded: Promise<string | undefined>;
  /** Gives the reason if nobody asked it to end. */
  readonly ended: Promise<string | undefined>;
  /** Set once it has loaded. */
  tools: Map<string, FunctionTool> | undefined;
  /** Whether it takes no more calls. */
  isRetired = false;
  /** Set while a cancel is unanswered. The process may be blocked, and a call sent now would be lost with it. */
  doubt: Promise<void> | undefined;
  readonly log: ChildLog;
  private readonly process: LineProcess;

  private readonly blanker: Blanker;
  private readonly pending = new Map<number, Pending>();
  private readonly unheardCancels = new Set<number>();
  private onDoubtEnded: (() => void) | undefined;
  private readonly idleTimer: NodeJS.Timeout;
  private onLoaded!: (problem?: string) => void;
  private stopped: Promise<unknown> | undefined;
  private lastId = 0;
  private hiddenPathsSent = -1;

  constructor(
    private readonly options: RunnerOptions,
    private readonly limits: RunnerLimits,
  ) {
    const { file, machine, settings = {}, root = dirname(file) } = options;
    this.blanker = new Blanker(options.secrets ?? []);
    this.log = new ChildLog(options);
    this.process = new LineProcess({
      argv: argvOf(options),
      cwd: dirname(file),
      env: { ...buildEnvironment(machine.settings.host.home, machine.settings.passEnv), ...options.env },
      ownChannel: true,
      maxLineBytes: LINK_LIMITS.resultBytes + 64,
      onLine: (line): void => this.receive(line),
      onOverlong: (start): void => this.finish(splitLine(start)[1], toolError(RESULT_TOO_LARGE)),
      onOutput: (chunk): void => this.tools && this.log.add(chunk),
    });
    this.process.send(
      `start\t0\t${JSON.stringify({ file, root, settings, machine: machine.settings } satisfies Start)}`,
    );

    const tooSlow = `It did not load within ${limits.loadMs / 1000} s. Move slow work out of its top level.`;
    const loadTimer = setTimeout(() => this.onLoaded(tooSlow), limits.loadMs);
    this.loaded = new Promise<string | undefined>((resolve) => (this.onLoaded = resolve));
    void this.loaded.then(() => clearTimeout(loadTimer));
    this.idleTimer = setTimeout(
      () => this.tools && this.pending.size === 0 && this.retire(),
      limits.idleMs,
    ).unref();
    const memoryWatch = setInterval(() => void this.checkMemory(), MEMORY_CHECK_MS).unref();
    void this.process.ended.then(() => clearInterval(memoryWatch));
    this.ended = this.process.ended.then((end) => this.afterEnd(end));
  }

  /** Rechecks by this process's own declarations, which may be newer than those that the server knows. */
  call(call: ToolCall): Promise<string> {
    const tool = this.tools?.get(call.tool);
    if (!tool) throw notOffered();
    const { machine } = this.options;
    const access = machine.accessFor(call.limits);
    const header: CallHeader = {
      tool: tool.name,
      checked: tool.recheck(access, call.argumentsJson),
      credentials: call.credentials,
      progress: call.onProgress && true,
    };
    const { hidden } = machine.protection;
    if (hidden.size !== this.hiddenPathsSent) {
      this.hiddenPathsSent = hidden.size;
      this.process.send(`hidden\t0\t${JSON.stringify([...hidden])}`);
    }
    if (call.credentials ?? tool.takesSecrets) this.log.hasSeenSecrets = true;
    const id = ++this.lastId;
    this.process.send(
      `call\t${id}\t${JSON.stringify(header)}\t${call.argumentsJson}\t${JSON.stringify(call.limits)}`,
    );
    call.onCancel = (): void => this.cancel(id);
    return new Promise((resolve, reject) => this.pending.set(id, { call, tool, access, resolve, reject }));
  }

  /** Stops once its calls have ended. */
  retire(): void {
    this.isRetired = true;
    if (this.pending.size === 0) void this.stop();
  }

  async stop(): Promise<void> {
    this.isRetired = true;
    await (this.stopped ??= this.process.stop());
  }

  private receive(line: string): void {
    const [verb, id, body = ''] = splitLine(line);
    try {
      if (id === 0) this.onNews(verb, JSON.parse(body));
      else this.onCallNews(verb, id, body);
    } catch (error) {
      if (this.tools)
        this.log.write('wrote something unreadable to descriptor 4, which belongs to the agent.');
      else this.onLoaded(this.blanker.text((error as Error).message));
    }
  }

  private onNews(verb: string, body: unknown): void {
    if (verb === 'imported') this.options.onImport?.(String(body));
    else if (verb === 'failed') this.onLoaded(this.log.blank(String(body)).slice(0, CAUSE_CHARACTERS));
    else if (verb === 'ready') {
      const tools = new Map<string, FunctionTool>();
      for (const declared of body as DeclaredTool[]) {
        const tool = new FunctionTool(declared, this.blanker.withoutWords());
        if (tools.has(tool.name)) throw new Error(`It has two tools named ${tool.name}. Rename one.`);
        tools.set(tool.name, tool);
      }
      this.tools = tools;
      this.onLoaded();
    }
  }

  private onCallNews(verb: string, id: number, body: string): void {
    const pending = this.pending.get(id);
    if (verb === 'heard') this.endDoubt(id);
    if (verb === 'allows') {
      const [question, dimension, value] = JSON.parse(body) as [number, string, string];
      if (pending) pending.allows ??= allowsFor(pending.access, pending.tool.name);
      this.process.send(`answer\t${question}\t${String(pending?.allows?.(dimension, value) ?? false)}`);
    }
    if (!pending) return;
    const { call, tool } = pending;
    if (verb === 'result') this.finish(id, this.blankerFor(call).json(body));
    else if (verb === 'progress') {
      const { progress, total, message } = JSON.parse(body) as Progress;
      call.onProgress?.({ progress, total, message: message && this.blankerFor(call).text(message) });
    } else if (verb === 'threw') {
      const secrets = [...tool.secretsIn(call.argumentsJson), ...Object.values(call.credentials ?? {})];
      const trace = blankTrace(this.log.blank(JSON.parse(body) as string), secrets);
      if (!call.isCancelled) this.log.write(`failed in ${tool.name}: ${trace.slice(0, TRACE_CHARACTERS)}`);
      this.finish(id, toolError(THREW));
    }
  }

  private blankerFor({ credentials }: ToolCall): Blanker {
    return credentials
      ? new Blanker([...(this.options.secrets ?? []), ...Object.values(credentials)])
      : this.blanker;
  }

  private finish(id: number, result: string): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    this.pending.delete(id);
    clearTimeout(pending.grace);
    this.endDoubt(id);
    pending.resolve(result);
    if (this.pending.size > 0) return;
    if (this.isRetired) void this.stop();
    else this.idleTimer.refresh();
  }

  /** A function that will not end can be stopped only with its process. The other calls finish first, if they can. */
  private cancel(id: number): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    this.process.send(`cancel\t${id}`);
    this.unheardCancels.add(id);
    this.doubt ??= new Promise((resolve) => (this.onDoubtEnded = resolve));
    pending.grace = setTimeout(() => {
      this.log.write(`is restarted, because ${pending.tool.name} ran on after it was cancelled.`);
      if (this.unheardCancels.has(id)) void this.stop();
      this.isRetired = true;
      this.finish(id, toolError('The call was cancelled.'));
    }, this.limits.cancelMs);
  }

  private endDoubt(id: number): void {
    if (!this.unheardCancels.delete(id) || this.unheardCancels.size > 0) return;
    this.doubt = undefined;
    this.onDoubtEnded?.();
  }

  private afterEnd({ code, output }: ProcessEnd): string | undefined {
    this.isRetired = true;
    clearTimeout(this.idleTimer);
    const lastWords = this.log.clean(output).slice(-CAUSE_CHARACTERS);
    const hint =
      code === NOT_FOUND && !this.tools
        ? 'Install Python 3.9 or later, or correct "python" under tools. '
        : '';
    const cause = `${hint}Its process ended with code ${code}${lastWords ? `:\n${lastWords}` : '.'}`;
    this.onLoaded(cause);
    for (const pending of this.pending.values()) {
      clearTimeout(pending.grace);
      pending.reject(new Interrupted('lost', LOST));
    }
    this.pending.clear();
    this.onDoubtEnded?.();
    return this.stopped ? undefined : cause;
  }

  private async checkMemory(): Promise<void> {
    // What a function starts, such as a build, has needs of its own.
    const used = await residentMegabytes(this.process.processIds.slice(0, 1));
    if (used <= this.limits.memoryMb || this.stopped) return;
    const cause = `it used ${Math.ceil(used)} MB, over its memory limit of ${this.limits.memoryMb}.`;
    if (this.tools) this.log.write(`is stopped, because ${cause}`);
    this.onLoaded(`While loading, ${cause}`);
    await this.stop();
  }
}

import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Machine, Protection } from '#agent/access';
import { nameOf, type Progress, type ToolCall } from '#agent/sources';
import type { Limits } from '#common/policy';
import type { Entry } from '../entries.js';
import { FunctionSource } from '../function-source.js';
import type { RunnerLimits } from '../options.js';

export interface Result {
  content: { type: string; text: string }[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
}

export interface StartedCall {
  json: Promise<string>;
  /** The first report, by which a test knows that the function is running. */
  progress: Promise<Progress>;
  cancel(): void;
}

/** A scratch home with a `tools` folder, served in this process by the built hosts. */
export class Workshop {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'gatehouse-functions-')));
  readonly log: string[] = [];
  readonly machine = new Machine(
    {
      host: { platform: process.platform, home: this.home, cwd: this.home },
      ownerLimits: {},
      waiveConfinement: false,
      passEnv: [],
    },
    new Protection(() => [join(this.home, '.gatehouse')], []),
  );
  source!: FunctionSource;

  constructor(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) this.save(name, text);
  }

  get names(): string[] {
    return this.source.offer.tools.map(nameOf).sort();
  }

  get skipped(): Record<string, string> {
    return Object.fromEntries((this.source.offer.skipped ?? []).map(({ name, reason }) => [name, reason]));
  }

  /** As editors do, by renaming over the file. */
  save(name: string, text: string): void {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}~`, text);
    renameSync(`${path}~`, path);
  }

  async open(entry: Partial<Entry> = {}, limits: Partial<RunnerLimits> = {}): Promise<this> {
    const { label = 'tools' } = entry;
    this.source = new FunctionSource({
      entry: { label, path: join(this.home, label), env: {}, secrets: [], ...entry },
      others: [],
      machine: this.machine,
      events: { changed: (): void => undefined, warn: (line): void => void this.log.push(line) },
      sdkFolder: resolve('dist/agent/sdk'),
      limits,
    });
    await this.source.look();
    return this;
  }

  start(tool: string, args: object | string = {}, more: Partial<ToolCall> = {}): StartedCall {
    const argumentsJson = typeof args === 'string' ? args : JSON.stringify(args);
    const { signal } = new AbortController();
    const call = { tool, argumentsJson, limits: {}, bot: 'bot', signal, isCancelled: false, ...more };
    const progress = new Promise<Progress>((report) => (call.onProgress = report));
    const cancel = (): void => {
      call.isCancelled = true;
      call.onCancel?.();
    };
    return { progress, cancel, json: (async (): Promise<string> => this.source.call(call))() };
  }

  async call(tool: string, args: object = {}, limits: Limits = {}): Promise<Result> {
    return JSON.parse(await this.start(tool, args, { limits }).json) as Result;
  }

  async text(tool: string, args: object = {}, limits: Limits = {}): Promise<string | undefined> {
    return (await this.call(tool, args, limits)).content[0]?.text;
  }

  definition(tool: string): unknown {
    return JSON.parse(this.source.offer.tools.find((each) => nameOf(each) === tool)?.definition ?? 'null');
  }

  async close(): Promise<void> {
    await this.source.close();
    rmSync(this.home, { recursive: true });
  }
}

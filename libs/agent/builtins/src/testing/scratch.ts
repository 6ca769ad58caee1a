import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Limits } from '#common/policy';
import { Machine, type MachineSettings, Protection } from '#agent/access';
import { type BuiltinGroups, createBuiltins } from '../builtins.js';
import type { Result } from '../tool.js';

export interface Answer extends Result {
  /** Of the first block. */
  text: string | undefined;
  notes: string;
}

export type Call = (tool: string, args: object, limits?: Limits, signal?: AbortSignal) => Promise<Answer>;
type Options = MachineSettings & { groups: BuiltinGroups; readOnlyPaths: string[] };
type Builtins = Awaited<ReturnType<typeof createBuiltins>>;

/** For tests: a home folder with a project, a private file beside it, an agent's folder and its code. */
export class Scratch {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'gatehouse-builtins-')));
  readonly hidden = [this.path('.config/agent'), this.path('settings/agent.yaml'), this.path('later')];
  private readonly started: Builtins[] = [];

  constructor() {
    this.write('project/a.txt', 'alpha\n');
    this.write('private/diary.txt', 'private text');
    this.write('.config/agent/state', 'secret state');
    this.write('settings/agent.yaml', 'secret key');
    this.write('apps/agent/main.js', 'code');
  }

  path(relative: string): string {
    return join(this.home, relative);
  }

  write(relative: string, content: string | Buffer, mode?: number): void {
    mkdirSync(dirname(this.path(relative)), { recursive: true });
    writeFileSync(this.path(relative), content, { mode });
  }

  read(relative: string): string {
    return readFileSync(this.path(relative), 'utf8');
  }

  link(relative: string, target: string): void {
    symlinkSync(this.path(target), this.path(relative));
  }

  /** Calls are limited to `~/project/*` unless they bring limits of their own. */
  async start(options: Partial<Options> = {}): Promise<{ builtins: Builtins; call: Call }> {
    const { groups, readOnlyPaths, ...settings }: Options = {
      groups: { system_info: true, file_ops: true, shell_exec: true },
      host: { platform: process.platform, home: this.home, cwd: this.path('project') },
      ownerLimits: {},
      waiveConfinement: true,
      passEnv: [],
      readOnlyPaths: [this.path('apps/agent')],
      ...options,
    };
    const protection = new Protection(() => this.hidden, readOnlyPaths);
    const builtins = await createBuiltins(groups, new Machine(settings, protection));
    this.started.push(builtins);
    const call: Call = async (
      tool,
      args,
      limits = { paths: ['~/project/*'] },
      signal = new AbortController().signal,
    ) => {
      const result = JSON.parse(
        await builtins.call({
          tool,
          argumentsJson: JSON.stringify(args),
          limits,
          signal,
          bot: 'bot',
          isCancelled: false,
        }),
      ) as Result;
      const [text, ...notes] = result.content.map((block) =>
        block.type === 'text' ? block.text : undefined,
      );
      return { ...result, text, notes: notes.join('\n') };
    };
    return { builtins, call };
  }

  async remove(): Promise<void> {
    await Promise.all(this.started.map((builtins) => builtins.close()));
    rmSync(this.home, { recursive: true, force: true });
  }
}

/** Runs a job with other environment variables. */
export async function withEnvironment<Value>(
  values: Record<string, string>,
  job: () => Promise<Value>,
): Promise<Value> {
  const before = process.env;
  process.env = { ...before, ...values };
  try {
    return await job();
  } finally {
    process.env = before;
  }
}

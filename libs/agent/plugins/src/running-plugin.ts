import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin, Machine } from '#agent/access';
import { AGENT_DIR, ConfigError } from '#agent/config';
import { FunctionRunner, type RunnerOptions } from '#agent/functions';
import { Refusal, type ToolCall } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import { disagreement, guardedDimensions } from './agreement.js';
import type { Manifest } from './manifest.js';
import type { Plugin } from './plugin-file.js';
import { declaredCredentials, requireEnforceable } from './recheck.js';
import { removeFolder, unpack } from './unpacked.js';

/** In the agent's own folder, which no bot reaches. */
const UNPACKED = join(AGENT_DIR, 'unpacked');

/** The manifest is held against every tool, also those that the owner's limits hide. Calls are checked as ever. */
class MachineThatListsAll extends Machine {
  override offers(): boolean {
    return true;
  }
}

/** The owner may name a virtual environment, in place of its program. */
const interpreterAt = (path: string | undefined): string | undefined =>
  path?.startsWith('/') && existsSync(join(path, 'bin/python')) ? join(path, 'bin/python') : path;

export type PluginOptions = Pick<RunnerOptions, 'machine' | 'events' | 'settings' | 'secrets' | 'python'>;

/** One version of a plugin, from its unpacking until its last call has ended. */
export class RunningPlugin {
  private readonly runner: FunctionRunner;
  private mismatch: string | undefined;
  private dimensions: string[] = [];

  private constructor(
    readonly manifest: Manifest,
    private readonly folder: string,
    private readonly options: PluginOptions,
  ) {
    const { machine, events } = options;
    this.runner = new FunctionRunner({
      ...options,
      file: join(folder, manifest.main),
      root: folder,
      python: interpreterAt(options.python),
      onImport: (path) => {
        const { protection } = machine;
        if (![folder, ...protection.readOnly].some((kept) => isWithin(path, kept)))
          protection.keepReadOnly(path);
      },
      label: `Plugin ${manifest.name}`,
      machine: new MachineThatListsAll(machine.settings, machine.protection),
      events: {
        warn: (message) => events.warn(this.withoutFolder(message)),
        changed: () => {
          this.mismatch = disagreement(manifest, this.runner.functions);
          this.dimensions = guardedDimensions(this.runner.functions);
          events.changed();
        },
      },
    });
  }

  /** Throws, leaving nothing behind, unless the code loads and agrees with the manifest. */
  static async start({ manifest, files }: Plugin, options: PluginOptions): Promise<RunningPlugin> {
    const plugin = new RunningPlugin(manifest, await unpack(files, UNPACKED), options);
    await plugin.runner.load();
    const { problem } = plugin;
    if (problem === undefined) return plugin;
    await plugin.close();
    throw new ConfigError(problem);
  }

  /** The code is loaded again after an idle spell or a crash, and may fail then. */
  get problem(): string | undefined {
    const { problem } = this.runner;
    return problem ? `${this.manifest.main} does not load. ${this.withoutFolder(problem)}` : this.mismatch;
  }

  get toolNames(): string[] {
    return this.runner.functions.map(({ name }) => name);
  }

  get offer(): Pick<OfferedResource, 'dimensions' | 'hints' | 'credentials' | 'tools' | 'failure'> {
    const { manifest, runner, problem } = this;
    const allowed = problem ? [] : runner.functions.filter((tool) => this.options.machine.offers(tool));
    return {
      dimensions: this.dimensions.slice(0, 32),
      hints: Object.entries(manifest.dimensions).map(([dimension, hint]) => ({ dimension, ...hint })),
      credentials: Object.entries(manifest.credentials).map(([name, details]) => ({ name, ...details })),
      tools: allowed.map((tool) => tool.offered),
      failure: problem,
    };
  }

  call(call: ToolCall): Promise<string> {
    if (this.problem)
      throw new Refusal(
        'AGENT_NOT_CONNECTED',
        'The plugin is not running. An admin can see why in the console.',
      );
    requireEnforceable(call.limits, this.dimensions);
    call.credentials = declaredCredentials(this.manifest, call.credentials);
    return this.runner.call(call);
  }

  /** Closes once the calls in flight have ended. */
  async retire(): Promise<void> {
    await this.runner.retire();
    await removeFolder(this.folder);
  }

  async close(): Promise<void> {
    await this.runner.close();
    await removeFolder(this.folder);
  }

  /** Authors know their files by their paths in the plugin. */
  private withoutFolder(text: string): string {
    return text.replaceAll(`file://${this.folder}/`, '').replaceAll(`${this.folder}/`, '');
  }
}

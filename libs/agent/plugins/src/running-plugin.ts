import { join } from 'node:path';
import { Machine } from '#agent/access';
import { AGENT_DIR, ConfigError } from '#agent/config';
import { FunctionRunner, type RunnerOptions } from '#agent/functions';
import { Refusal, type ToolCall } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import { disagreement, guardedDimensions } from './agreement.js';
import type { Manifest } from './manifest.js';
import type { Plugin } from './plugin-file.js';
import { removeFolder, unpack } from './unpacked.js';

/** In the agent's own folder, which no bot reaches. */
const UNPACKED = join(AGENT_DIR, 'unpacked');

/** The manifest is held against every tool, also those that the owner's limits hide. Calls are checked as ever. */
class MachineThatListsAll extends Machine {
  override offers(): boolean {
    return true;
  }
}

export type PluginOptions = Pick<RunnerOptions, 'machine' | 'events' | 'settings' | 'secrets' | 'python'>;

/** One version of a plugin, from its unpacking until its last call has ended. */
export class RunningPlugin {
  private readonly runner: FunctionRunner;
  private mismatch: string | undefined;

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
      label: `Plugin ${manifest.name}`,
      machine: new MachineThatListsAll(machine.settings, machine.protection),
      events: {
        warn: (message) => events.warn(this.withoutFolder(message)),
        changed: () => {
          this.mismatch = disagreement(manifest, this.runner.functions);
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
      dimensions: guardedDimensions(runner.functions).slice(0, 32),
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
    this.requireEnforceable(call);
    call.credentials = this.credentialsOf(call);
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

  /** An upgrade that drops or renames a dimension must not lift the limits that were set in it. */
  private requireEnforceable({ limits }: ToolCall): void {
    for (const dimension of Object.keys(limits)) {
      const isGuarded = this.runner.functions.some(({ guards }) =>
        guards?.some((guard) => guard.dimension === dimension),
      );
      if (dimension !== 'tools' && !isGuarded)
        throw new Refusal(
          'PERMISSION_DENIED',
          `The binding limits "${dimension}", which this version of the plugin does not enforce. Ask an admin to edit the binding.`,
          `${dimension}: not enforced`,
        );
    }
  }

  /** Only what this version declares. */
  private credentialsOf({ credentials = {} }: ToolCall): Record<string, string> | undefined {
    const given = Object.entries(this.manifest.credentials).flatMap(([name, { required }]) => {
      const value = Object.hasOwn(credentials, name) ? credentials[name] : undefined;
      if (value) return [[name, value] as const];
      if (!required) return [];
      throw new Refusal(
        'PERMISSION_DENIED',
        `The plugin needs the credential "${name}", and this binding has none. Ask an admin to choose one in the binding.`,
        `credentials: no ${name}`,
      );
    });
    return given.length > 0 ? Object.fromEntries(given) : undefined;
  }

  /** Authors know their files by their paths in the plugin. */
  private withoutFolder(text: string): string {
    return text.replaceAll(`file://${this.folder}/`, '').replaceAll(`${this.folder}/`, '');
  }
}

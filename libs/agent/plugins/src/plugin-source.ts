import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { attempt, type Machine } from '#agent/access';
import { ConfigError, expandVariables, type Section } from '#agent/config';
import { Refusal, type Source, type SourceEvents, type ToolCall } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import { type Entry, guessName } from './entries.js';
import type { Manifest } from './manifest.js';
import { type Plugin, readPlugin } from './plugin-file.js';
import { type Member, Roster } from './roster.js';
import { RunningPlugin } from './running-plugin.js';
import { resolveSettings, secretsIn, SettingError, type SettingValue } from './settings.js';

/** Polled, since a watcher misses a file behind a link, on a network disk, or in a folder that is not there yet. */
const LOOK_MS = 500;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 60_000;

const roster = new Roster();

/** Archives are read in the order listed, so that the first to have a name is known first. */
let reading: Promise<unknown> = Promise.resolve();

function readInTurn(path: string): Promise<Plugin> {
  const plugin = reading.then(() => readPlugin(path));
  reading = plugin.then(
    () => undefined,
    () => undefined,
  );
  return plugin;
}

const stampOf = (path: string): string | undefined =>
  attempt(() => {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return [ino, size, mtimeMs, ctimeMs].join();
  });

interface Options {
  id: string;
  /** The ids of all plugins in the same settings. */
  listed: readonly string[];
  entry: Entry;
  section: Section;
  machine: Machine;
  events: SourceEvents;
}

/** One item of `plugins`. It follows its file, and keeps the last good version running while a new one is refused. */
export class PluginSource implements Source, Member {
  readonly id: string;
  name: string;
  isNameKnown = false;
  offer: OfferedResource;
  private current: RunningPlugin | undefined;
  private readonly retiring = new Set<RunningPlugin>();
  private problem: string | undefined;
  private holdsName = true;
  private stamp: string | undefined;
  private retryMs = FIRST_RETRY_MS;
  private retryAt = Infinity;
  private loading: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: Options) {
    this.id = options.id;
    this.name = guessName(options.entry);
    this.offer = this.describe();
  }

  async open(): Promise<this> {
    roster.join(this, this.options.listed);
    await this.load();
    this.timer = setInterval(() => this.look(), LOOK_MS).unref();
    return this;
  }

  call(call: ToolCall): Promise<string> {
    if (!this.current || !this.holdsName)
      throw new Refusal(
        'AGENT_NOT_CONNECTED',
        'The plugin is not running. An admin can see why in the console.',
      );
    return this.current.call(call);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.loading;
    roster.leave(this);
    await Promise.all([this.current?.close(), ...[...this.retiring].map((plugin) => plugin.close())]);
  }

  refresh(): void {
    this.holdsName = roster.holdsName(this);
    const offer = this.describe();
    if (isDeepStrictEqual(offer, this.offer)) return;
    this.offer = offer;
    this.options.events.changed();
  }

  private look(): void {
    if (this.loading) return;
    if (stampOf(this.options.entry.path) !== this.stamp) this.retryMs = FIRST_RETRY_MS;
    else if (Date.now() < this.retryAt) return;
    this.loading = this.load().finally(() => (this.loading = undefined));
  }

  private async load(): Promise<void> {
    this.stamp = stampOf(this.options.entry.path);
    try {
      this.replaceWith(await this.start());
      this.problem = undefined;
      this.retryAt = Infinity;
    } catch (error) {
      this.problem = (error as Error).message;
      this.retryAt = Date.now() + this.retryMs;
      this.retryMs = Math.min(this.retryMs * 2, LONGEST_RETRY_MS);
      // An owner who deletes the file means the plugin to stop.
      if (this.stamp === undefined) this.replaceWith(undefined);
    }
    roster.refresh();
  }

  private async start(): Promise<RunningPlugin> {
    const { entry, machine, events } = this.options;
    if (!entry.path) throw new ConfigError(entry.problem ?? '');
    // Again each time, since the path may be a link that now leads elsewhere.
    machine.protection.keepReadOnly(entry.path);
    const plugin = await readInTurn(entry.path);
    if (!this.current) this.takeName(plugin.manifest);
    if (entry.problem) throw new ConfigError(entry.problem);
    const settings = this.settingsFor(plugin.manifest);
    return RunningPlugin.start(plugin, {
      machine,
      settings,
      secrets: secretsIn(plugin.manifest.settings, settings),
      python: entry.python,
      events: { changed: () => this.current && this.refresh(), warn: (message) => events.warn(message) },
    });
  }

  private settingsFor(manifest: Manifest): Record<string, SettingValue> {
    const { entry, section } = this.options;
    try {
      return resolveSettings(manifest.settings, entry.settings, expandVariables);
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      throw new ConfigError(section.describe([entry.index, 'settings', error.setting], error.message));
    }
  }

  private takeName(manifest: Manifest): void {
    this.name = manifest.name;
    this.isNameKnown = true;
  }

  private replaceWith(next: RunningPlugin | undefined): void {
    const old = this.current;
    this.current = next;
    if (next) this.takeName(next.manifest);
    if (!old) return;
    this.retiring.add(old);
    void old
      .retire()
      .catch((error: unknown) =>
        this.options.events.warn(`Plugin ${this.name} left files behind: ${String(error)}`),
      )
      .finally(() => this.retiring.delete(old));
  }

  private describe(): OfferedResource {
    const { name, current, problem } = this;
    const { written, index } = this.options.entry;
    const named = (shown: string): OfferedResource => ({
      source: `plugin:${shown}`,
      type: 'plugin',
      label: `Plugin: ${shown}`,
      dimensions: [],
      tools: [],
    });
    if (!this.holdsName) {
      const failure = problem ?? `${written} is a second plugin named ${name}. Remove one from agent.yaml.`;
      return { ...named(`${name} (item ${index + 1})`), failure };
    }
    if (!current) return { ...named(name), failure: problem };
    const reason = `${problem ?? ''}\nVersion ${current.manifest.version} keeps running until the agent restarts.`;
    return {
      ...named(name),
      ...current.offer,
      skipped: problem ? [{ name: `the new ${written}`, reason }] : [],
    };
  }
}

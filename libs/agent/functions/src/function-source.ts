import { statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { attempt, existingRealPath, isWithin, type Machine } from '#agent/access';
import { notOffered, type Source, type SourceEvents, type ToolCall } from '#agent/sources';
import { isCode, isTest, listCode, type Listing, mayDefineTools, stampOf } from './discovery.js';
import type { Entry, Mistake } from './entries.js';
import { FolderWatch } from './folder-watch.js';
import type { FunctionTool } from './function-tool.js';
import { offerOf } from './offer.js';
import { RUNNER_LIMITS, type RunnerOptions } from './options.js';
import { ToolFile } from './tool-file.js';

const LOADS_AT_ONCE = 4;
/** A file that takes longer goes on loading, but no longer holds up the others. */
const PATIENCE_MS = 5000;
const NO_TOOL = "It defines no tool. Use tool() or @tool, imported from 'gatehouse'.";

export type SourceOptions = Pick<RunnerOptions, 'sdkFolder' | 'limits'> & {
  entry: Entry;
  /** The paths of the other entries, which have their own settings even if they lie within this one. */
  others: string[];
  machine: Machine;
  events: SourceEvents;
};

/** The functions of one entry under `tools`, kept in step with the disk. */
export class FunctionSource implements Source {
  offer = offerOf([], []);
  private readonly files = new Map<string, ToolFile>();
  private readonly retiring = new Set<ToolFile>();
  private readonly toLoad = new Set<ToolFile>();
  private readonly watch = new FolderWatch(() => void this.look());
  /** By real path, for each file of code: its stamp, and whether it may define tools or why it cannot be read. */
  private verdicts = new Map<string, [stamp: string, verdict: boolean | string]>();
  private owners = new Map<string, ToolFile>();
  private problems: Mistake[] = [];
  private isFolder = false;
  private loaders = 0;

  constructor(private readonly options: SourceOptions) {}

  call(call: ToolCall): Promise<string> {
    const file = this.owners.get(call.tool);
    if (!file) throw notOffered();
    return file.runner.call(call);
  }

  async close(): Promise<void> {
    this.watch.close();
    this.toLoad.clear();
    const files = [...this.files.values(), ...this.retiring];
    this.files.clear();
    await Promise.all(files.map((file) => file.runner.close()));
  }

  /** Loads what is new or has changed, and drops what is gone. */
  async look(): Promise<void> {
    const before = this.verdicts;
    const { found, folders } = this.survey();
    for (const [path, file] of this.files) if (!found.has(path)) void this.drop(file);
    for (const [path, label] of found)
      if (!this.files.has(path)) this.files.set(path, this.create(path, label));
    // What a broken file lacked may just have been added.
    const hasChanged = !isDeepStrictEqual(before, this.verdicts);
    for (const file of this.files.values()) {
      if (file.isStale || (hasChanged && file.runner.problem)) this.toLoad.add(file);
      for (const path of file.dependencies) folders.add(dirname(path));
    }
    this.watch.cover(folders);
    this.publish();
    await Promise.all(Array.from({ length: LOADS_AT_ONCE - this.loaders }, () => this.loadQueued()));
  }

  private list(): Listing {
    const { entry, others } = this.options;
    const real = existingRealPath(entry.path);
    this.isFolder = attempt(() => statSync(entry.path).isDirectory()) ?? false;
    if (this.isFolder) return listCode(entry.path, others);
    const listing: Listing = { files: new Map(), folders: new Set(), problems: [] };
    if (real === undefined) listing.problems.push(`There is no file or folder at ${entry.path}.`);
    else if (isCode(real)) listing.files.set(real, entry.path);
    else
      listing.problems.push(
        'It is not TypeScript (.ts, .mts, .cts), JavaScript (.js, .mjs, .cjs) or Python (.py).',
      );
    return listing;
  }

  /** Gives the label of each file to load, by its real path. */
  private survey(): { found: Map<string, string>; folders: Set<string> } {
    const { entry } = this.options;
    const { files, folders, problems } = this.list();
    const found = new Map<string, string>();
    const known = this.verdicts;
    this.verdicts = new Map();
    this.problems = problems.map((reason) => ({ name: entry.label, reason }));
    for (const path of [...folders, ...files.keys()]) this.protect(path);
    for (const [file, path] of files) {
      const label = this.isFolder ? join(entry.label, relative(entry.path, path)) : entry.label;
      const stamp = stampOf(file);
      const [knownStamp, knownVerdict = false] = known.get(file) ?? [];
      const verdict = stamp === knownStamp ? knownVerdict : this.judge(file);
      this.verdicts.set(file, [stamp, verdict]);
      if (typeof verdict === 'string') this.problems.push({ name: label, reason: verdict });
      else if (verdict) found.set(file, label);
    }
    return { found, folders };
  }

  private judge(file: string): boolean | string {
    try {
      if (!this.isFolder) return true;
      if (!mayDefineTools(file)) return false;
      return !isTest(file) || 'It is named like a test. Rename it, or list it under tools by itself.';
    } catch (error) {
      return (error as Error).message;
    }
  }

  private protect(path: string): void {
    const { protection } = this.options.machine;
    if (![...protection.readOnly].some((kept) => isWithin(path, kept))) protection.keepReadOnly(path);
  }

  private create(file: string, label: string): ToolFile {
    const { entry, machine, events, sdkFolder, limits } = this.options;
    const root = this.isFolder ? existingRealPath(entry.path) : undefined;
    return new ToolFile({
      file,
      label,
      machine,
      sdkFolder,
      root: root !== undefined && isWithin(file, root) ? root : undefined,
      python: entry.python,
      env: entry.env,
      secrets: entry.secrets,
      limits: { memoryMb: entry.memoryMb ?? RUNNER_LIMITS.memoryMb, ...limits },
      events: { changed: (): void => this.publish(), warn: (text): void => events.warn(text) },
      onImport: (path): void => {
        this.protect(path);
        // Python prefers what is cached there to the file itself.
        if (path.endsWith('.py')) this.protect(join(dirname(path), '__pycache__'));
        if (this.files.has(file)) this.watch.add(dirname(path));
      },
    });
  }

  private async drop(file: ToolFile): Promise<void> {
    this.files.delete(file.path);
    this.toLoad.delete(file);
    this.retiring.add(file);
    await file.runner.retire();
    this.retiring.delete(file);
  }

  private async loadQueued(): Promise<void> {
    this.loaders++;
    for (const file of this.toLoad) {
      this.toLoad.delete(file);
      await Promise.race([file.load(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    }
    this.loaders--;
  }

  private publish(): void {
    const skipped = [...this.problems];
    const chosen = new Map<string, { tool: FunctionTool; file: ToolFile }>();
    for (const file of this.files.values()) {
      const { functions, problem, isEmpty } = file.runner;
      const reason = problem ?? (isEmpty && !this.isFolder ? NO_TOOL : undefined);
      if (reason) skipped.push({ name: file.label, reason });
      for (const tool of functions) {
        const rival = chosen.get(tool.name);
        // Python offers what it imports too. The file that defines a tool is the one to run it.
        const isSameTool = tool.origin !== undefined && tool.origin === rival?.tool.origin;
        if (!rival || (isSameTool && tool.origin === file.path)) chosen.set(tool.name, { tool, file });
        else if (!isSameTool)
          skipped.push({
            name: tool.name,
            reason: `${rival.file.label} and ${file.label} both define it. The first is used.`,
          });
      }
    }
    this.owners = new Map([...chosen].map(([name, { file }]) => [name, file]));
    const offer = offerOf(
      [...chosen.values()].map(({ tool }) => tool),
      skipped,
    );
    if (isDeepStrictEqual(offer, this.offer)) return;
    this.offer = offer;
    this.options.events.changed();
  }
}

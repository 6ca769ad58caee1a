import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type AgentConfig,
  ConfigError,
  parseConfig,
  readText,
  replaceFile,
  rewriteConfig,
  SettingsFile,
  withListItem,
} from '#agent/config';
import { type Entry, guessName, itemsOf, readEntries, shippedFolder, shippedPlugin } from '../entries.js';
import type { Manifest } from '../manifest.js';
import { readPlugin } from '../plugin-file.js';
import { resolveSettings } from '../settings.js';
import { interpreterOf, tryOut } from './support.js';

export interface Installed {
  name: string;
  entry: Entry;
  /** Absent if the file cannot be read. */
  manifest?: Manifest;
  problem?: string;
}

/** The shell that runs a command need not have the variables of the agent's own environment. */
const unlessVariable = (written: string): string | undefined =>
  written.includes('${') ? undefined : written;

/** Where `install` keeps its copy, from the folder of the settings. */
const copyOf = (name: string): string => `./plugins/${name}.mst`;

export function shippedNames(): string[] {
  const files = existsSync(shippedFolder()) ? readdirSync(shippedFolder()) : [];
  return files.map((file) => basename(file, '.mst'));
}

/** None of their code runs. */
export function listPlugins(configFile: string): Promise<Installed[]> {
  return installedIn(parseConfig(configFile, readText(configFile)));
}

async function installedIn({ sections: { plugins: section } }: AgentConfig): Promise<Installed[]> {
  const all: Installed[] = [];
  for (const entry of readEntries(section)) {
    const installed: Installed = { name: guessName(entry), entry, problem: entry.problem };
    try {
      const { manifest } = await readPlugin(entry.path);
      Object.assign(installed, { manifest, name: manifest.name });
      resolveSettings(manifest.settings, entry.settings, unlessVariable);
      if (all.some((other) => other.manifest?.name === manifest.name))
        installed.problem ??= `${entry.written} is a second plugin named ${manifest.name}.`;
    } catch (error) {
      installed.problem ??= (error as Error).message;
    }
    all.push(installed);
  }
  return all;
}

export interface Installation {
  manifest: Manifest;
  /** The version that it took the place of. */
  previous?: string;
  isChanged: boolean;
}

/** Changes nothing unless the plugin loads and its settings fit. Those that the owner gave before are kept. */
export async function installPlugin(
  configFile: string,
  given: string,
  options: { set?: string[]; python?: string },
): Promise<Installation> {
  const shipped = shippedPlugin(given);
  if (!shipped && !existsSync(given))
    throw new ConfigError(
      `${given} does not exist. Give a .mst file, or a plugin that comes with the agent: ${shippedNames().join(', ') || 'none'}.`,
    );
  const { packed, ...plugin } = await readPlugin(shipped ?? resolve(given));
  const { manifest } = plugin;
  const before = readText(configFile);
  const config = parseConfig(configFile, before);
  const section = config.sections.plugins;
  const path = shipped ? manifest.name : copyOf(manifest.name);
  const target = shipped ?? section.resolvePath(path);

  const all = await installedIn(config);
  const occupant = all.find(({ entry }) => entry.path === target);
  if (occupant && occupant.name !== manifest.name)
    throw new ConfigError(`${target} holds the plugin ${occupant.name}. Remove or rename that one first.`);
  const old = occupant ?? all.find(({ name }) => name === manifest.name);
  if (old?.entry.problem) throw new ConfigError(old.entry.problem);
  const settings = withAssignments(old?.entry.settings ?? {}, options.set ?? []);
  try {
    resolveSettings(manifest.settings, settings, unlessVariable);
  } catch (error) {
    throw new ConfigError(
      `${manifest.name}: ${(error as Error).message}\nUse --set name=value, or --set name= to remove one.`,
    );
  }
  const python = interpreterOf(options.python);
  await tryOut(plugin, python ?? old?.entry.python, config.passEnv);

  const isListed =
    occupant &&
    isDeepStrictEqual(settings, occupant.entry.settings) &&
    (!python || python === occupant.entry.python);
  const fields = {
    ...(Object.keys(settings).length > 0 && { settings }),
    ...((python ?? old?.entry.writtenPython) && { python: python ?? old?.entry.writtenPython }),
  };
  const item = Object.keys(fields).length > 0 ? { path, ...fields } : path;
  const index = old?.entry.index ?? itemsOf(section).length;
  const after = isListed
    ? before
    : withListItem(new SettingsFile(configFile, before), 'plugins', index, item);
  parseConfig(configFile, after);

  const isCopied = !shipped && !(existsSync(target) && readFileSync(target).equals(packed));
  if (isCopied) {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    replaceFile(target, packed, 0o600);
  }
  if (after !== before) rewriteConfig(configFile, before, after);
  return { manifest, previous: old?.manifest?.version, isChanged: isCopied || after !== before };
}

function withAssignments(stored: Record<string, string>, assignments: string[]): Record<string, string> {
  const settings = new Map(Object.entries(stored));
  for (const assignment of assignments) {
    const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(assignment) ?? [];
    if (name === undefined) throw new ConfigError('--set takes name=value.');
    if (value?.trim()) settings.set(name, value.trim());
    else settings.delete(name);
  }
  return Object.fromEntries(settings);
}

/** `wanted` is a name or a path. Only the copy that `install` made is deleted. */
export async function removePlugin(
  configFile: string,
  wanted: string,
): Promise<{ removed: Installed[]; remaining: Installed[] }> {
  const before = readText(configFile);
  const config = parseConfig(configFile, before);
  const all = await installedIn(config);
  const removed = all.filter(
    ({ name, entry }) =>
      name === wanted.trim().toLowerCase() || entry.written === wanted || entry.path === resolve(wanted),
  );
  // From the last, so that the others keep their places.
  const after = removed.reduceRight(
    (text, { entry }) => withListItem(new SettingsFile(configFile, text), 'plugins', entry.index, undefined),
    before,
  );
  parseConfig(configFile, after);
  if (after !== before) rewriteConfig(configFile, before, after);
  for (const { name, entry } of removed)
    if (entry.path === join(dirname(configFile), copyOf(name))) rmSync(entry.path, { force: true });
  return { removed, remaining: all.filter((installed) => !removed.includes(installed)) };
}

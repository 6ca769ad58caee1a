import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { SettingsFile } from './settings-file.js';

export const SECTION_NAMES = [
  'mcp_servers',
  'mcpServers',
  'tools',
  'plugins',
  'containers',
  'browser',
] as const;
export type Sections = Record<(typeof SECTION_NAMES)[number], Section>;

/** A path as the owner wrote it: from `~/`, or relative to the settings file. */
export function pathFrom(file: SettingsFile, written: string): string {
  return resolve(dirname(file.name), written.replace(/^~(?=\/|$)/, homedir));
}

/** A part of the settings that its source reads for itself. */
export class Section {
  /** Truly private, since the file holds the agent's key. */
  readonly #file: SettingsFile;

  constructor(
    file: SettingsFile,
    readonly name: string,
    /** Lists, maps and text: YAML's failsafe schema has no other scalars. Undefined when absent or empty. */
    readonly value: unknown,
  ) {
    this.#file = file;
  }

  /** Puts the file and line before a message. `path` starts inside the section. */
  describe(path: readonly PropertyKey[], message: string): string {
    return this.#file.describe({ path: [this.name, ...path], message });
  }

  resolvePath(written: string): string {
    return pathFrom(this.#file, written);
  }
}

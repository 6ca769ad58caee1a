import type { Machine } from '#agent/access';
import type { SourceEvents } from '#agent/sources';

export interface RunnerOptions {
  /** An absolute path. It runs in its own folder. */
  file: string;
  /** What the log and messages call it. */
  label: string;
  machine: Machine;
  /** `changed` is called when the runner's `tools` or `problem` has changed. */
  events: SourceEvents;
  /** The handlers' `context.settings`. */
  settings?: Record<string, unknown>;
  /** Added to the built environment. */
  env?: Record<string, string>;
  /** Values to blank in results, problems and the log. */
  secrets?: Iterable<string>;
  /** The interpreter for a `.py` file. */
  python?: string;
  /** Where Python's imports start, if not in the file's own folder. */
  root?: string;
  /** Told of each file that the code imports, and of a `node_modules` folder as a whole. */
  onImport?(path: string): void;
  /** By default the one beside the running agent. */
  sdkFolder?: string;
  limits?: Partial<RunnerLimits>;
}

export const RUNNER_LIMITS = {
  /** For a file's top-level code. */
  loadMs: 30_000,
  /** For a cancelled function to end. */
  cancelMs: 2000,
  /** A process with no call for this long is stopped, until the next call. */
  idleMs: 10 * 60_000,
  memoryMb: 2048,
};

export type RunnerLimits = typeof RUNNER_LIMITS;

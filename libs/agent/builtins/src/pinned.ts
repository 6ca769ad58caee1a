import { closeSync, constants, existsSync, mkdirSync, openSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { existingRealPath } from '#agent/access';
import { errorCode, ToolFailure } from './tool.js';

// Between the check of a path and its use, a running command could swap one of its folders for a link. So a checked
// folder is held open, and its entries are reached through the descriptor. Node has no openat(); on Linux,
// /proc/self/fd does the same. Elsewhere the path is only looked at once more.
const CAN_PIN = process.platform === 'linux' && existsSync('/proc/self/fd');
export const O_PATH = 0o10000000;

const changed = (): ToolFailure => new ToolFailure('the path changed while it was in use');

/** A descriptor for exactly this real path, which reads nothing and so never blocks. Linux only. */
export function pin(real: string, flags = 0): number {
  const fd = openSync(real, O_PATH | flags);
  if (readlinkSync(`/proc/self/fd/${fd}`) === real) return fd;
  closeSync(fd);
  throw changed();
}

/** Opens a file without following a link, waiting on a FIFO or gaining a terminal. */
export const READ_FLAGS =
  constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;

export class PinnedFolder {
  private constructor(
    readonly real: string,
    private readonly fd: number | undefined,
  ) {}

  /** With `create`, makes it and its missing parents. */
  static open(real: string, create = false): PinnedFolder {
    try {
      if (CAN_PIN) return new PinnedFolder(real, pin(real, constants.O_DIRECTORY));
      if (existingRealPath(real) !== real) throw changed();
      return new PinnedFolder(real, undefined);
    } catch (error) {
      const isMissing = CAN_PIN ? errorCode(error) === 'ENOENT' : !existsSync(real);
      if (!isMissing) throw error;
      if (!create || dirname(real) === real)
        throw CAN_PIN ? error : new ToolFailure('no such file or directory');
    }
    const parent = PinnedFolder.open(dirname(real), true);
    try {
      mkdirSync(parent.entry(basename(real)));
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    } finally {
      parent.close();
    }
    return PinnedFolder.open(real);
  }

  /** What to hand to `fs` for this folder. */
  get path(): string {
    return this.fd === undefined ? this.real : `/proc/self/fd/${this.fd}/`;
  }

  /** What to hand to `fs` for an entry. The entry itself may be a link, so use calls that do not follow one. */
  entry(name: string): string {
    return this.fd === undefined ? join(this.real, name) : this.path + name;
  }

  async use<Value>(job: (folder: PinnedFolder) => Promise<Value>): Promise<Value> {
    try {
      return await job(this);
    } finally {
      this.close();
    }
  }

  private close(): void {
    if (this.fd !== undefined) closeSync(this.fd);
  }
}

/** Runs a job on a real path's entry in its pinned parent. */
export function withEntry<Value>(
  real: string,
  job: (entry: string, parent: PinnedFolder) => Promise<Value>,
  { createParents = false } = {},
): Promise<Value> {
  return PinnedFolder.open(dirname(real), createParents).use((parent) =>
    job(parent.entry(basename(real)), parent),
  );
}

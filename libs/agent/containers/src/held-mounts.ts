import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { attempt } from '#agent/access';
import { type Mount, O_PATH, pin, ToolFailure } from '#agent/builtins';

/** As /proc/PID/mountinfo writes a path. */
const escaped = (path: string): string =>
  path.replace(/[ \t\n\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);

function identityOf(fd: number): string {
  const { dev, ino } = fstatSync(fd, { bigint: true });
  return `${dev}:${ino}`;
}

/** The identity of what a process has mounted at exactly this path. Linux only. */
function mountedAt(pid: number, path: string): string | undefined {
  const fd = openSync(`/proc/${pid}/root${path}`, O_PATH);
  try {
    const id = /^mnt_id:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8'))?.[1];
    const isMountPoint = readFileSync(`/proc/${pid}/mountinfo`, 'utf8')
      .split('\n')
      .map((line) => line.split(' '))
      .some((fields) => fields[0] === id && fields[4] === escaped(path));
    return isMountPoint ? identityOf(fd) : undefined;
  } finally {
    closeSync(fd);
  }
}

/** Holds the checked folders open, to prove that an engine mounted those and not what was put in their place. */
export class HeldMounts {
  private readonly held = new Map<string, number>();

  constructor(private readonly mounts: readonly Mount[]) {
    try {
      for (const { kind, path } of mounts)
        if (kind === 'writable' || kind === 'read-only') this.held.set(path, pin(path));
    } catch (error) {
      this.release();
      throw error;
    }
  }

  requireMountedIn(pid: number): void {
    for (const { path } of this.mounts) {
      const found = attempt(() => mountedAt(pid, path));
      const fd = this.held.get(path);
      if (found === undefined || (fd !== undefined && found !== identityOf(fd)))
        throw new ToolFailure('a mounted path changed while it was in use, or is a link in the image');
    }
  }

  release(): void {
    for (const fd of this.held.values()) closeSync(fd);
    this.held.clear();
  }
}

import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { attempt } from '#agent/access';

const readProc = (path: string): string => attempt(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';

function ps(pid: number, columns: string): string {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('/bin/ps', ['-ww', '-o', columns, '-p', String(pid)], {
    env,
    encoding: 'utf8',
  });
  return (stdout as string | null)?.trim() ?? '';
}

/** When a process began, which tells it from a later one with the same id. Undefined once it has ended. */
export function birthOf(pid: number): string | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  // Small Linux images have no ps.
  if (process.platform !== 'linux')
    return /^[^Z]\S*\s+(.+)/.exec(ps(pid, 'stat,lstart').split('\n')[1] ?? '')?.[1];
  const stat = readProc(`${pid}/stat`);
  // The program's name comes before these, in brackets, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (stat === '' || fields[0] === 'Z') return undefined;
  return `${readProc('sys/kernel/random/boot_id').trim()} ${fields[19] ?? ''}`;
}

export function commandLineOf(pid: number): string {
  return process.platform === 'linux'
    ? readProc(`${pid}/cmdline`).replaceAll('\0', ' ').trim()
    : ps(pid, 'args=');
}

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { attempt } from '#agent/access';

/** What a program and all that it started hold in memory. The program comes first, and leads their group. */
export async function residentMegabytes(processIds: readonly number[]): Promise<number> {
  const kilobytes = process.platform === 'linux' ? processIds.map(fromProc) : await ofGroup(processIds[0]);
  return kilobytes.reduce((sum, each) => sum + each, 0) / 1024;
}

function fromProc(pid: number): number {
  const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
  return Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1] ?? 0);
}

async function ofGroup(leader: number | undefined): Promise<number[]> {
  const listing = await promisify(execFile)('/bin/ps', ['-A', '-o', 'pgid=', '-o', 'rss=']).catch(
    () => undefined,
  );
  const rows = [...(listing?.stdout ?? '').matchAll(/(\d+) +(\d+)/g)];
  return rows.filter(([, group]) => Number(group) === leader).map(([, , size]) => Number(size));
}

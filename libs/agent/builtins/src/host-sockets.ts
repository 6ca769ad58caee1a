import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { attempt, realPathOf } from '#agent/access';
import { errorCode } from './tool.js';

function maybeSocket(real: string): boolean {
  try {
    return lstatSync(real, { throwIfNoEntry: false })?.isSocket() ?? false;
  } catch (error) {
    return errorCode(error) === 'EACCES';
  }
}

/** The real paths of Linux's socket files. Each is a way to act outside a sandbox, which a read-only mount leaves open. */
export function hostSockets(): string[] {
  const listed = attempt(() => readFileSync('/proc/net/unix', 'utf8'))?.match(/(?<= )\/.*$/gm) ?? [];
  // A container engine's socket may come from another network namespace, which that list leaves out.
  const inRun = (attempt(() => readdirSync('/run', { withFileTypes: true })) ?? [])
    .filter((entry) => !entry.isDirectory())
    .map((entry) => `/run/${entry.name}`);
  return [...new Set([...listed, ...inRun])].flatMap((path) => realPathOf(path) ?? []).filter(maybeSocket);
}

import { setTimeout as sleep } from 'node:timers/promises';

/** Neither the end of a stranger process nor a line in a file gives a portable event. False if time ran out. */
export async function until(condition: () => boolean, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  while (!condition()) {
    if (performance.now() > deadline) return false;
    await sleep(50);
  }
  return true;
}

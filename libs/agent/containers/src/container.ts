import { randomBytes } from 'node:crypto';
import { Cleanup, ToolFailure } from '#agent/builtins';
import type { Exit } from '#agent/processes';
import { createArguments, type Job } from './create-arguments.js';
import { complaintOf, type Engine, runClient, STEP_TIMEOUT_MS } from './engine.js';
import { HeldMounts } from './held-mounts.js';
import type { Settings } from './settings.js';

// An engine may still finish creating a container whose client was killed.
const REMOVE = '"$@"; [ "$told" = settled ] || { command -p sleep 2; "$@"; }';

/** The command did not run. */
export class NotStarted extends ToolFailure {}

function outputOf(exit: Exit): string {
  if (exit.code !== 0) throw new NotStarted(`the container did not start: ${complaintOf(exit)}`);
  return exit.stdout;
}

/** Runs a container to its end. It is removed then, or when `signal` aborts, or when the agent dies. */
export async function runContainer(
  job: Job,
  engine: Engine,
  settings: Settings,
  signal: AbortSignal,
): Promise<Exit> {
  const name = `gatehouse-${randomBytes(8).toString('hex')}`;
  const held = engine.showsMounts && job.mounts.length > 0 ? new HeldMounts(job.mounts) : undefined;
  const removal = new Cleanup(REMOVE, [engine.program, 'rm', '--force', '--volumes', name], engine.env);
  try {
    const created = await runClient(engine, createArguments(name, job, engine, settings), signal);
    removal.tell('settled');
    outputOf(created);
    if (engine.showsMounts) {
      // Not cancelled halfway, which would leave a process that the engine does not know of.
      const patience = AbortSignal.timeout(STEP_TIMEOUT_MS);
      outputOf(await runClient(engine, ['init', name], patience));
      const inspect = ['container', 'inspect', '--format={{.State.Pid}}', name];
      held?.requireMountedIn(Number(outputOf(await runClient(engine, inspect, signal))));
    }
    return await runClient(engine, ['start', '--attach', name], signal);
  } finally {
    held?.release();
    await removal.run();
  }
}

import { Machine, type MachineSettings, Protection } from '#agent/access';
import type { Limits } from '#common/policy';
import { allowsFor } from '../allows.js';

/** The agent's own check, run in the child. Were it a promise, a forgotten `await` would allow everything. */
export function allowsWithin(
  settings: MachineSettings,
  hidden: string[],
  limits: Limits,
  tool: string,
): ReturnType<typeof allowsFor> {
  return allowsFor(new Machine(settings, new Protection(() => hidden, [])).accessFor(limits), tool);
}

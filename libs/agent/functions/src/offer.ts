import { AGENT_RESOURCE } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import type { Mistake } from './entries.js';
import type { FunctionTool } from './function-tool.js';

const BUILT_IN = ['paths', 'commands', 'images'];
/** An offer with too many is refused as a whole, built-in tools included. */
const MOST_OWN_DIMENSIONS = 16;

export function offerOf(tools: FunctionTool[], skipped: Mistake[]): OfferedResource {
  const marked = tools.flatMap(({ guards = [] }) => guards.map(({ dimension }) => dimension));
  return {
    ...AGENT_RESOURCE,
    dimensions: [...new Set([...BUILT_IN, ...marked])].slice(0, BUILT_IN.length + MOST_OWN_DIMENSIONS),
    tools: tools.map((tool) => tool.offered),
    skipped,
  };
}

import { AGENT_RESOURCE } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import type { Mistake } from './entries.js';
import type { FunctionTool } from './function-tool.js';

export function offerOf(tools: FunctionTool[], skipped: Mistake[]): OfferedResource {
  const marked = tools.flatMap(({ guards = [] }) => guards.map(({ dimension }) => dimension));
  return {
    ...AGENT_RESOURCE,
    dimensions: [...new Set(['paths', 'commands', 'images', ...marked])],
    tools: tools.map((tool) => tool.offered),
    skipped,
  };
}

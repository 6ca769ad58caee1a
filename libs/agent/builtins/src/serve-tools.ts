import type { Machine } from '#agent/access';
import { notOffered, type ToolCall, toolError } from '#agent/sources';
import type { OfferedTool } from '#common/protocol';
import { describeFailure, readArguments, type Tool } from './tool.js';

export interface ServedTools {
  /** Those that the owner's limits allow. */
  offered: OfferedTool[];
  call: (call: ToolCall) => Promise<string>;
}

function offerOf(tool: Tool): OfferedTool {
  const { name, title, description, parameters, required, annotations, guards, secretArguments } = tool;
  const inputSchema = { type: 'object', properties: parameters, required, additionalProperties: false };
  return {
    definition: JSON.stringify({ name, title, description, inputSchema, annotations }),
    guards,
    ...(secretArguments && { secretArguments }),
  };
}

/** Offers and runs tools that live in the agent's own process. */
export function serveTools(machine: Machine, all: readonly Tool[]): ServedTools {
  const tools = new Map(all.map((tool) => [tool.name, tool]));

  async function call(request: ToolCall): Promise<string> {
    const tool = tools.get(request.tool);
    if (!tool) throw notOffered();
    const access = machine.accessFor(request.limits);
    const args = readArguments(tool, request.argumentsJson);
    access.requireCall(tool, args);
    try {
      return JSON.stringify(await tool.run(args as never, access, request));
    } catch (error) {
      const failure = describeFailure(error);
      if (failure === undefined) throw error;
      const paths = tool.guards.flatMap(({ dimension, argument }) =>
        dimension === 'paths' && typeof args[argument] === 'string' ? args[argument] : [],
      );
      const subject = paths.map((path) => JSON.stringify(path)).join(' to ');
      return toolError(`${tool.name} failed${subject && ` for ${subject}`}: ${failure}`);
    }
  }

  return { offered: all.filter((tool) => machine.offers(tool)).map(offerOf), call };
}

import { setImmediate } from 'node:timers/promises';
import { BINDING_FIELDS } from '#common/contracts';
import { faultOfDefinition, listable, type OfferedTool } from '#common/protocol';
import { clip, isJsonObject, isTooDeep } from '#server/core';
import { type Alias, assignAliases } from './names.js';
import type { Inventory } from './resource.entity.js';
import { argumentCheck } from './schemas.js';

const DEFINITION_CHARACTERS = 256 * 1024;

/** Whether a binding has, or any object inherits, a field of that name. */
export const isReservedName = (name: string): boolean =>
  BINDING_FIELDS.includes(name) || name in Object.prototype;

/** Sorts an agent's tools into those that can be offered, and those left out, each with its reason. */
export async function takeInventory(offered: OfferedTool[], knownAliases: Alias[]): Promise<Inventory> {
  const tools: Inventory['tools'] = [];
  const skipped: Inventory['skipped'] = [];
  const names = new Set<string>();
  for (const [index, tool] of offered.entries()) {
    let name = `#${index + 1}`;
    try {
      if (tool.definition.length > DEFINITION_CHARACTERS || isTooDeep(tool.definition)) {
        throw new Error('its definition is too large or too deeply nested');
      }
      const definition: unknown = JSON.parse(tool.definition);
      if (!isJsonObject(definition) || !isToolName(definition['name']))
        throw new Error('it has no usable name');
      name = definition['name'];
      if (names.has(name)) throw new Error('another tool has the same name');
      const { error } = listable.safeParse(definition);
      if (error) throw new Error(faultOfDefinition(error));
      const reserved = tool.guards?.find(({ dimension }) => isReservedName(dimension))?.dimension;
      if (reserved)
        throw new Error(
          `no binding could limit its dimension "${reserved}", since a binding has a field of that name`,
        );
      const schema = definition['inputSchema'];
      // One tool without this makes MCP clients reject the whole list.
      if (!isJsonObject(schema) || schema['type'] !== 'object')
        throw new Error('its inputSchema is not of type "object"');
      argumentCheck(JSON.stringify(schema));
      names.add(name);
      tools.push({ ...tool, name });
    } catch (error) {
      skipped.push({ name, reason: clip((error as Error).message, 500) });
    }
    // Compiling a schema takes about a millisecond, and calls must go on meanwhile.
    await setImmediate();
  }
  return { tools, skipped, aliases: assignAliases(knownAliases, [...names], Date.now()) };
}

function isToolName(name: unknown): name is string {
  return typeof name === 'string' && /^[^\p{Cc}\p{Cs}]{1,256}$/u.test(name);
}

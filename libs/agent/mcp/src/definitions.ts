import type { GuardedTool } from '#common/policy';
import { mapScalars, type Members, membersOf, objectOf, textOf, valueOf } from '#common/json-text';
import { faultOfDefinition, listable } from '#common/protocol';
import { type MirroredArgument, mirroredArguments } from './mirror.js';

export interface Tool extends GuardedTool {
  /** As JSON text. */
  definition: string;
  /** The JSON text of a call's `params`, up to its arguments. */
  paramsStart: string;
  isIdempotent: boolean;
  /** Its structured results go inside `{"result": ...}`, as its output schema did. */
  isWrapped: boolean;
  mirrored: MirroredArgument[];
}

/** Why a list cannot be read to its end. */
export class Unusable extends Error {}

/** Gives the tool, or why it cannot be offered. */
export function readTool(json: string): Tool | string {
  let definition = withoutNulls(json, Object.keys(listable.shape));
  const members = membersOf(definition) ?? (new Map() as Members);
  const replace = (name: string, value: string): void => {
    if (value !== members.get(name)) definition = objectOf(members.set(name, value));
  };
  const annotations = members.get('annotations');
  if (annotations) replace('annotations', withoutNulls(annotations));
  const parsed = listable.safeParse(valueOf(definition));
  if (!parsed.success) return faultOfDefinition(parsed.error);
  const output = membersOf(members.get('outputSchema'));
  const isWrapped = output !== undefined && textOf(output.get('type')) !== 'object';
  if (isWrapped) replace('outputSchema', wrapSchema(output));
  const { name, inputSchema } = parsed.data;
  return {
    name,
    guards: [],
    definition,
    paramsStart: `"name":${JSON.stringify(name)},"arguments":`,
    isIdempotent: parsed.data.annotations?.idempotentHint === true,
    isWrapped,
    mirrored: mirroredArguments(inputSchema),
  };
}

/** Some servers write `null` for what they leave out, which clients refuse. */
function withoutNulls(json: string, names?: readonly string[]): string {
  const members = [...(membersOf(json) ?? [])];
  const kept = members.filter(([name, value]) => value !== 'null' || names?.includes(name) === false);
  return kept.length === members.length ? json : objectOf(new Map(kept));
}

/** Revision 2026-07-28 lets a structured result be any JSON, and earlier ones only an object. This is valid in all. */
function wrapSchema(schema: Members): string {
  const dialect = schema.get('$schema');
  schema.delete('$schema');
  let lastName = '';
  const repoint = (scalar: string, isName: boolean): string => {
    if (isName) lastName = scalar;
    const pointer = !isName && /^"\$(?:ref|dynamicRef)"$/.test(lastName) ? textOf(scalar) : undefined;
    return pointer && /^#(?:\/|$)/.test(pointer)
      ? JSON.stringify(`#/properties/result${pointer.slice(1)}`)
      : scalar;
  };
  // With an `$id`, its references start from itself wherever it is put.
  const inner = schema.has('$id') ? objectOf(schema) : mapScalars(objectOf(schema), repoint);
  return `{${dialect ? `"$schema":${dialect},` : ''}"type":"object","properties":{"result":${inner}},"required":["result"]}`;
}

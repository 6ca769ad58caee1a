import { getSystemErrorMap } from 'node:util';
import { Refusal, type ToolCall } from '#agent/sources';
import type { Guard } from '#common/policy';
import type { Access } from '#agent/access';

export const KiB = 1024;
export const MiB = 1024 * KiB;

export interface Parameter {
  type: 'string' | 'integer' | 'boolean' | 'array';
  description?: string;
  enum?: readonly string[];
  items?: Parameter;
  maxItems?: number;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
}

export type Content =
  | { type: 'text'; text: string }
  | { type: 'image'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType: string; blob: string } };

export interface Result {
  content: Content[];
  isError?: true;
}

export interface Tool<Args = never> {
  name: string;
  title: string;
  description: string;
  parameters: Record<string, Parameter>;
  required: readonly string[];
  annotations: {
    readOnlyHint: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint: boolean;
  };
  guards: Guard[];
  /** Arguments to keep out of the audit log. */
  secretArguments?: string[];
  run(
    args: Args,
    access: Access,
    call: Pick<ToolCall, 'signal' | 'bot' | 'limits'>,
  ): Result | Promise<Result>;
}

export const READS = { readOnlyHint: true, openWorldHint: false } as const;
export const CHANGES = { readOnlyHint: false, destructiveHint: true, openWorldHint: false } as const;

export const pathParameter = (what: string): Parameter => ({
  type: 'string',
  minLength: 1,
  maxLength: 4096,
  description: `${what}: absolute, from "~/", or relative to the agent's working folder.`,
});

export const pathGuards = (...names: string[]): Guard[] =>
  names.map((argument) => ({ argument, dimension: 'paths' }));

/** Notes follow in blocks of their own, so that the first block is exactly the data. */
export function textResult(text: string, ...notes: (string | false | undefined)[]): Result {
  const blocks = [text, ...notes.flatMap((note) => (note ? [`[${note}]`] : []))];
  return { content: blocks.map((block) => ({ type: 'text', text: block })) };
}

/** A name on one line, which cannot pass for several entries or move a terminal's cursor. */
export const showName = (name: string): string => (/^"|\p{Cc}/u.test(name) ? JSON.stringify(name) : name);

/** The tool was allowed, and could not do its job. */
export class ToolFailure extends Error {}

export const errorCode = (error: unknown): string | undefined =>
  (error as NodeJS.ErrnoException | undefined)?.code;

/** Words a failure for the model, or gives nothing for any other error. Node's own message would show internal paths. */
export function describeFailure(error: unknown): string | undefined {
  if (error instanceof ToolFailure) return error.message;
  const known = getSystemErrorMap().get((error as NodeJS.ErrnoException | undefined)?.errno ?? 0);
  return known && `${known[1]} (${known[0]})`;
}

function fits(value: unknown, parameter: Parameter): boolean {
  const { type, items, maxItems = Infinity, minimum = -Infinity, maximum = Infinity } = parameter;
  if (type === 'array')
    return (
      Array.isArray(value) && value.length <= maxItems && value.every((item) => items && fits(item, items))
    );
  if (type === 'integer')
    return Number.isSafeInteger(value) && Number(value) >= minimum && Number(value) <= maximum;
  return typeof value === type && (parameter.enum?.includes(value as string) ?? true);
}

/** The server has applied the whole schema. The owner's limits must hold even if it has not, so types are checked again. */
export function readArguments(tool: Tool, json: string): Record<string, unknown> {
  const args = JSON.parse(json) as Record<string, unknown>;
  for (const [name, parameter] of Object.entries(tool.parameters)) {
    if (args[name] === undefined ? tool.required.includes(name) : !fits(args[name], parameter)) {
      throw new Refusal('INVALID_PARAM', `The argument "${name}" does not fit the schema of ${tool.name}.`);
    }
  }
  return args;
}

import { parse } from 'node:path';
import type { Context, JsonSchema, Shape, ToolOptions } from '#sdk/typescript';
import type { DeclaredGuard, DeclaredTool } from '../wire.js';
import { complete, toJson } from './json.js';
import { part } from './parts.js';

const { Arg, objectSchema, Tool, ToolError } = part('gatehouse');

type Arguments = Record<string, unknown>;

export interface HostedTool {
  name: string;
  declared: DeclaredTool;
  run(args: Arguments, checked: Arguments | undefined, context: Context): unknown;
}

interface Validation {
  value?: Arguments;
  issues?: { message: string; path?: (PropertyKey | { key: PropertyKey })[] }[];
}

interface Standard {
  validate(value: unknown): Validation | Promise<Validation>;
  jsonSchema?: { input(options: { target: string }): JsonSchema };
}

async function validate(standard: Standard, args: Arguments): Promise<Arguments | undefined> {
  const { value, issues } = await standard.validate(args);
  if (!issues) return value;
  const sentences = issues.slice(0, 5).map(({ path = [], message }) => {
    const where = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return where ? `${where}: ${message}` : message;
  });
  throw new ToolError(`The arguments are not valid. ${sentences.join('; ')}`);
}

function readParameters(
  name: string,
  parameters: object,
): { schema: JsonSchema; shape?: Shape; standard?: Standard } {
  if ('~standard' in parameters) {
    const standard = parameters['~standard'] as Standard;
    if (!standard.jsonSchema)
      throw new Error(`The schema of ${name} gives no JSON Schema. Use zod 4.2 or later.`);
    return { schema: standard.jsonSchema.input({ target: 'draft-2020-12' }), standard };
  }
  if (Object.values(parameters).every((value) => value instanceof Arg))
    return { schema: objectSchema(parameters as Shape), shape: parameters as Shape };
  if ('type' in parameters && parameters.type === 'object') return { schema: parameters };
  throw new Error(
    `The parameters of ${name} must be an object of arg.string() and the like, a JSON Schema of type "object", or z.object().`,
  );
}

/** Bots read the schema, so a secret's default must not stand in it. */
function withoutDefaults(schema: JsonSchema, names: string[]): JsonSchema {
  const properties = { ...(schema['properties'] as Record<string, JsonSchema | undefined>) };
  for (const name of names) properties[name] &&= { ...properties[name], default: undefined };
  return names.length > 0 ? { ...schema, properties } : schema;
}

function host(options: ToolOptions, exportedAs: string | undefined): HostedTool {
  const { name = exportedAs, title, description, outputSchema, annotations, guards, secrets = [] } = options;
  if (!name || typeof name !== 'string') throw new Error('A tool in an array needs a "name".');
  const { schema, shape = {}, standard } = readParameters(name, options.parameters ?? {});
  const marked = Object.entries(shape).map(([argument, { marks }]) => ({ argument, ...marks }));
  const all: DeclaredGuard[] = [
    ...marked.flatMap(({ argument, dimension, isOnlyRead }) =>
      dimension === undefined ? [] : { argument, dimension, isOnlyRead },
    ),
    ...Object.entries(guards === 'none' ? {} : (guards ?? {})).map(([argument, dimension]) => ({
      argument,
      dimension,
    })),
  ];
  const secretArguments = [
    ...marked.filter(({ isSecret }) => isSecret).map(({ argument }) => argument),
    ...secrets,
  ];
  const inputSchema = withoutDefaults(schema, secretArguments);
  return {
    name,
    declared: {
      definition: toJson({ name, title, description, inputSchema, outputSchema, annotations }),
      guards: guards || all.length > 0 ? all : undefined,
      secretArguments,
    },
    // The checked values come last, so that no default or transform can replace them.
    run: (args, checked, context) =>
      standard
        ? validate(standard, args).then((valid) => options.run({ ...valid, ...checked }, context))
        : options.run(Object.assign(complete(args, schema) as Arguments, checked), context),
  };
}

/** The tools that a module exports: by name, by default, in an array, or in `module.exports`. */
export function toolsOf(exports: object, file: string): HostedTool[] {
  const found = new Map<{ options: ToolOptions }, string | undefined>();
  const collect = (value: unknown, name: string | undefined, depth: number): void => {
    if (value instanceof Tool) found.set(value, found.get(value) ?? name);
    else if (Array.isArray(value) && depth > 0) for (const item of value) collect(item, undefined, 0);
    else if (typeof value === 'object' && value && depth > 0) {
      const { default: fallback, 'module.exports': _, ...named } = value as Arguments;
      for (const [key, item] of Object.entries(named)) collect(item, key, Array.isArray(item) ? 1 : 0);
      collect(fallback, parse(file).name, depth - 1);
    }
  };
  collect(exports, undefined, 3);
  if (found.size === 0 && Tool.count > 0)
    throw new Error('It calls tool() but exports no tool. Write "export const name = tool({ ... })".');
  return [...found].map(([{ options }, name]) => host(options, name));
}

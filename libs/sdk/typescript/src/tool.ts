import type { JsonSchema, Shape, ValuesOf } from './arg.js';

/** What a function gets besides its arguments. Good for one call. */
export interface Context {
  /** Aborts when the call is cancelled or times out. A function that then runs on has its process replaced. */
  readonly signal: AbortSignal;
  /** What the owner configured. */
  readonly settings: Readonly<Record<string, unknown>>;
  /** The binding's credentials, by name. Do not keep them: the next call may be another bot's. */
  readonly credentials: Readonly<Record<string, string | undefined>>;
  readonly progress: (progress: number, total?: number, message?: string) => void;
  /** Whether this call's limits allow a value, for a tool that lists things. A path is judged for reading. */
  readonly allows: (dimension: string, value: string) => boolean;
}

/** A schema of zod 4.2 or later, or of another library that follows Standard Schema and Standard JSON Schema. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': { readonly types?: { readonly output: Output } | undefined };
}

export type ObjectSchema = JsonSchema & { type: 'object' };

export type Parameters = Shape | StandardSchema | ObjectSchema;

export type ArgumentsOf<Of> =
  Of extends StandardSchema<infer Output>
    ? Output
    : Of extends Shape
      ? ValuesOf<Of>
      : Record<string, unknown>;

export interface ToolOptions<Of extends Parameters = Parameters> {
  /** By default the name of the export, or of the file for a default export. */
  name?: string;
  title?: string;
  description: string;
  /** An object of `arg`s, a JSON Schema, or a zod schema. */
  parameters?: Of;
  outputSchema?: ObjectSchema;
  annotations?: {
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  /** `'none'` declares that no argument needs a limit. With JSON Schema or zod, mark them here: `{ file: 'paths' }`. */
  guards?: 'none' | Record<string, string>;
  /** With JSON Schema or zod, the arguments to keep out of logs. */
  secrets?: string[];
  /** Gives text, any JSON value, or an MCP result (`{ content: [...] }`). */
  run(args: ArgumentsOf<Of>, context: Context): unknown;
}

export class Tool<Of extends Parameters = Parameters> {
  /** Lets the agent tell a helper from a file whose author forgot to export. */
  static count = 0;

  constructor(readonly options: ToolOptions<Of>) {
    Tool.count++;
  }
}

/** Defines a tool. Export it, alone or in an array. */
export function tool<Of extends Parameters = Shape>(options: ToolOptions<Of>): Tool<Of> {
  if (typeof (options as Partial<ToolOptions> | undefined)?.run !== 'function')
    throw new TypeError('tool() takes one object: { description, parameters, run(args, context) { ... } }.');
  return new Tool(options);
}

/** A failure whose message is meant for the model. Of any other exception the model learns nothing. */
export class ToolError extends Error {
  override name = 'ToolError';
}

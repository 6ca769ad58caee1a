export type JsonSchema = Record<string, unknown>;

/** What an argument is, beyond its JSON Schema. */
export interface Marks {
  isOptional?: boolean;
  isSecret?: boolean;
  dimension?: string;
  isOnlyRead?: boolean;
}

/** One argument. The function receives a `Value`, and the bot sends a `Sent`. */
export class Arg<Value = unknown, Sent = Value> {
  /** For the compiler alone. */
  declare readonly types?: { value: Value; sent: Sent };

  constructor(
    readonly schema: JsonSchema,
    readonly marks: Marks = {},
  ) {}

  optional(): Arg<Value | undefined, Sent> {
    return new Arg(this.schema, { ...this.marks, isOptional: true });
  }

  default(value: Sent): Arg<Exclude<Value, undefined>, Sent> {
    return new Arg({ ...this.schema, default: value }, { ...this.marks, isOptional: true });
  }

  /** Keeps the value out of the audit log and the agent's log. */
  secret(): Arg<Value, Sent> {
    return new Arg(this.schema, { ...this.marks, isSecret: true });
  }

  /** Adds JSON Schema keywords, such as `{ minimum: 1 }`. */
  with(keywords: JsonSchema): Arg<Value, Sent> {
    return new Arg({ ...this.schema, ...keywords }, this.marks);
  }
}

export type Shape = Record<string, Arg>;

type ValueOf<Of> = Of extends Arg<infer Value, unknown> ? Value : never;

export type ValuesOf<Of extends Shape> = { [Name in keyof Of]: ValueOf<Of[Name]> };

export function objectSchema(shape: Shape): JsonSchema {
  const entries = Object.entries(shape);
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, { schema }]) => [name, schema])),
    required: entries.filter(([, { marks }]) => !marks.isOptional).map(([name]) => name),
    additionalProperties: false,
  };
}

/** A binding's limits reach whole arguments only, so a deeper mark would promise a check that nobody makes. */
function refuseGuarded(parts: Arg[]): void {
  if (parts.some(({ marks }) => marks.dimension !== undefined))
    throw new TypeError(
      'A path, command, image or other limited value must be an argument, or a list of them.',
    );
}

const text = (description: string | undefined): JsonSchema => ({ type: 'string', minLength: 1, description });

/** Describes arguments. Each takes a description for the model. */
export const arg = {
  string: (description?: string): Arg<string> => new Arg({ type: 'string', description }),
  number: (description?: string): Arg<number> => new Arg({ type: 'number', description }),
  /** One past 2^53 arrives as a bigint, so that no digit is lost. Where you expect those, use `bigint`. */
  integer: (description?: string): Arg<number> => new Arg({ type: 'integer', description }),
  bigint: (description?: string): Arg<bigint> => new Arg({ type: 'integer', format: 'int64', description }),
  boolean: (description?: string): Arg<boolean> => new Arg({ type: 'boolean', description }),

  enum: <const Choice extends string>(choices: readonly Choice[], description?: string): Arg<Choice> =>
    new Arg({ type: 'string', enum: choices, description }),

  array<Value, Sent>(item: Arg<Value, Sent>, description?: string): Arg<Value[], Sent[]> {
    if (item.schema['type'] === 'array') refuseGuarded([item]);
    return new Arg({ type: 'array', items: item.schema, description }, { ...item.marks, isOptional: false });
  },

  object<Of extends Shape>(shape: Of, description?: string): Arg<ValuesOf<Of>, Partial<ValuesOf<Of>>> {
    const parts = Object.values(shape);
    refuseGuarded(parts);
    const isSecret = parts.some(({ marks }) => marks.isSecret);
    return new Arg({ ...objectSchema(shape), description }, { isSecret });
  },

  /** Any JSON Schema, with the type that you give it. */
  json: <Value = unknown>(schema: JsonSchema = {}): Arg<Value> => new Arg(schema),

  /** Held to `paths`. Arrives absolute, with links resolved. With `readOnly`, it may name what bots can only read. */
  path: (description?: string, options?: { readOnly?: boolean }): Arg<string> =>
    new Arg(text(description), { dimension: 'paths', isOnlyRead: options?.readOnly }),

  /** Held to `commands`. The bot sends one command line, and you get its checked words, to run with no shell. */
  command: (description?: string): Arg<[program: string, ...args: string[]], string> =>
    new Arg(text(description), { dimension: 'commands' }),

  /** Held to `images`. */
  image: (description?: string): Arg<string> => new Arg(text(description), { dimension: 'images' }),

  /** Held to a dimension of your own, such as `repos`. */
  dimension: (dimension: string, description?: string): Arg<string> =>
    new Arg(text(description), { dimension }),
};

import type { Access, DiskAccess } from '#agent/access';
import { type Blanker, Refusal } from '#agent/sources';
import { BINDING_FIELDS } from '#common/contracts';
import { type Guard, type GuardedTool, parseCommandLine, Unacceptable } from '#common/policy';
import type { OfferedTool } from '#common/protocol';
import type { DeclaredTool } from './wire.js';

interface Definition {
  name: string;
  inputSchema: { properties?: Record<string, { default?: unknown } | undefined> };
  annotations?: { readOnlyHint?: boolean };
}

interface FullGuard extends Guard {
  use: 'read' | 'write';
  /** The schema's default, which may be a list. */
  fallback: unknown;
}

const DIMENSION = /^[a-z][a-z0-9_]{0,63}$/;
/** The singular ones are slips, which would leave the argument outside the limit that was meant. */
const TAKEN_NAMES = [...BINDING_FIELDS, 'tools', 'path', 'command', 'image', 'host'];
const MOST_MARKS = 100;
const LONGEST_NAME = 256;
const LONGEST_DEFAULT = 4096;

/** The server ends the whole link over an offer that holds anything else. */
const isSendable = (text: string, length: number): boolean =>
  text !== '' && text.length <= length && !text.includes('\0') && text.isWellFormed();

/** One tool of a running file, and the recheck of its calls. */
export class FunctionTool implements GuardedTool {
  readonly name: string;
  readonly guards: FullGuard[] | undefined;
  readonly offered: OfferedTool;
  readonly origin: string | undefined;
  private readonly secretArguments: string[];

  /** Throws, with the reason, if the declaration cannot be enforced. */
  constructor({ definition, guards, secretArguments, origin }: DeclaredTool, blanker: Blanker) {
    const { name, inputSchema, annotations } = JSON.parse(definition) as Definition;
    const { properties = {} } = inputSchema;
    const marked = [...(guards ?? []).map(({ argument }) => argument), ...secretArguments];
    if (marked.length > MOST_MARKS) throw new Error(`${name} marks more than ${MOST_MARKS} arguments.`);
    for (const argument of marked) {
      if (!Object.hasOwn(properties, argument) || !isSendable(argument, LONGEST_NAME))
        throw new Error(`${name} marks "${argument}", which is not one of its parameters.`);
    }
    if (guards?.some(({ argument }) => secretArguments.includes(argument)))
      throw new Error(
        `${name} has an argument that is both secret and limited, but a refusal would show its value.`,
      );
    this.name = name;
    this.origin = origin;
    this.secretArguments = secretArguments;
    this.guards = guards?.map(({ argument, dimension, isOnlyRead = annotations?.readOnlyHint }) => {
      if (!DIMENSION.test(dimension) || TAKEN_NAMES.includes(dimension))
        throw new Error(
          `${name} puts "${argument}" in the dimension "${dimension}". Use paths, commands, images, or another name in lower case.`,
        );
      const fallback = properties[argument]?.default;
      const isText =
        typeof fallback === 'string' &&
        isSendable(fallback, LONGEST_DEFAULT) &&
        blanker.text(fallback) === fallback;
      return {
        argument,
        dimension,
        fallback,
        use: isOnlyRead ? 'read' : 'write',
        default: isText ? fallback : undefined,
      };
    });
    this.offered = {
      // A default may have been read from the environment.
      definition: blanker.json(definition),
      guards: this.guards?.map(({ use, fallback, ...guard }) => guard),
      secretArguments,
    };
  }

  /** Throws a `Refusal`, or gives what the function must receive in place of its guarded arguments. */
  recheck(access: Access, argumentsJson: string): Record<string, unknown> | undefined {
    if (!this.guards?.length) {
      access.requireCall(this, {});
      return undefined;
    }
    const args = JSON.parse(argumentsJson) as Record<string, unknown>;
    const given = Object.fromEntries(
      this.guards.map(({ argument, fallback }) => [
        argument,
        Object.hasOwn(args, argument) ? args[argument] : fallback,
      ]),
    );
    access.requireCall(this, given);
    let disk: DiskAccess | undefined;
    const checked = this.guards.map(({ argument, dimension, use }): [string, unknown] => {
      const check = (value: unknown): unknown => {
        if (typeof value !== 'string')
          throw new Refusal('INVALID_PARAM', `The argument "${argument}" must be text.`);
        if (dimension === 'paths') return (disk ??= access.onDisk()).resolve(value, use);
        return dimension === 'commands' ? wordsOf(value, argument, access) : value;
      };
      const value = given[argument];
      return [argument, value == null ? value : Array.isArray(value) ? value.map(check) : check(value)];
    });
    return Object.fromEntries(checked);
  }

  get takesSecrets(): boolean {
    return this.secretArguments.length > 0;
  }

  /** Every piece of text within the secret arguments. */
  secretsIn(argumentsJson: string): string[] {
    const args = JSON.parse(argumentsJson) as Record<string, unknown>;
    return this.secretArguments.flatMap((argument) => leavesOf(args[argument]));
  }
}

function leavesOf(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return Object.values(value ?? {}).flatMap(leavesOf);
}

/** Words can run with no shell, so nothing gets a second chance to read the line differently. */
function wordsOf(line: string, argument: string, access: Access): string[] {
  try {
    const { folder, commands } = parseCommandLine(line, access.host.home);
    const [command, ...others] = commands;
    if (!command || folder || others.length > 0 || command.redirects.length > 0)
      throw new Unacceptable('there is no shell to handle pipes, &&, ;, cd or redirects');
    return command.words.map((word) => word.value);
  } catch (error) {
    if (!(error instanceof Unacceptable)) throw error;
    throw new Refusal(
      'INVALID_PARAM',
      `"${argument}" must be one program and its arguments: ${error.message}.`,
    );
  }
}

import { readCommandPattern } from './commands.js';
import { requirePatternText, Unacceptable, type Dimension, type Pattern } from './dimension.js';
import { plainGlobs } from './glob.js';
import { hosts } from './hosts.js';
import { images } from './images.js';
import { PathPattern, paths } from './paths.js';
import type { Host, Limits } from './types.js';

const RULES = new Map<string, Dimension<unknown>>([
  ['paths', paths],
  ['images', images],
  ['hosts', hosts],
]);

/** For dimensions in which an argument is one value. A command line holds several. */
export const rulesOf = (dimension: string): Dimension<unknown> => RULES.get(dimension) ?? plainGlobs;

/** Throws `Unacceptable`, with the reason why it cannot be saved. */
export function readPattern(dimension: string, text: string, host: Host): Pattern<unknown> {
  requirePatternText(text);
  return dimension === 'commands'
    ? readCommandPattern(text, host)
    : rulesOf(dimension).readPattern(text, host);
}

/** Limits bound to a host. A dimension's patterns are read on first use, so an idle binding costs next to nothing. */
export class Policy {
  /** Whether any dimension but `tools` is limited. */
  readonly limitsArguments: boolean;
  private compiled: Map<string, readonly Pattern<unknown>[]> | undefined;

  constructor(
    private readonly limits: Limits,
    readonly host: Host,
  ) {
    this.limitsArguments = Object.keys(limits).some((name) => name !== 'tools' && this.listOf(name));
  }

  /** The allow list as written, or nothing when the dimension is unrestricted. */
  listOf(dimension: string): readonly string[] | undefined {
    return Object.hasOwn(this.limits, dimension) ? this.limits[dimension] : undefined;
  }

  /** A pattern that could not be saved, or that is for another OS, allows nothing. */
  patternsOf(dimension: string): readonly Pattern<unknown>[] {
    this.compiled ??= new Map();
    let patterns = this.compiled.get(dimension);
    if (!patterns) {
      patterns = (this.listOf(dimension) ?? []).flatMap((text) => {
        try {
          return [readPattern(dimension, text.trim(), this.host)];
        } catch (error) {
          if (error instanceof Unacceptable) return [];
          throw error;
        }
      });
      this.compiled.set(dimension, patterns);
    }
    return patterns;
  }

  get pathPatterns(): readonly PathPattern[] {
    return this.patternsOf('paths').filter((pattern) => pattern instanceof PathPattern);
  }

  /** The same policy with other path patterns: the agent's, once it has resolved their fixed parts on disk. */
  withPathPatterns(patterns: readonly PathPattern[]): Policy {
    const policy = new Policy(this.limits, this.host);
    policy.compiled = new Map([['paths', patterns]]);
    return policy;
  }
}

export function compilePolicy(limits: Limits, host: Host): Policy {
  return new Policy(limits, host);
}

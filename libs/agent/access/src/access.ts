import { basename, dirname, join } from 'node:path';
import { Refusal } from '#agent/sources';
import { anchorPath, decide, decideValue, decideWords, Unacceptable } from '#common/policy';
import type { GuardedTool, Host, Policy, Verdict } from '#common/policy';
import type { Protection } from './protection.js';
import { isWithin, linksOnTheWay, realPathOf } from './real-path.js';

const OWNERS = "The machine's owner has limited this agent. ";

function denial(message: string, rule: string, byOwner = false): Refusal {
  return new Refusal(
    'PERMISSION_DENIED',
    byOwner ? OWNERS + message : message,
    byOwner ? `agent.yaml ${rule}` : rule,
  );
}

function requireAllowed(verdict: Verdict, byOwner: boolean): void {
  if (!verdict.allowed) throw denial(verdict.message, verdict.rule, byOwner);
}

/** What one binding may do here: its own limits, the owner's, and the protected paths. */
export class Access {
  readonly host: Host;

  constructor(
    private readonly binding: Policy,
    private readonly owner: Policy,
    private readonly protection: Protection,
  ) {
    this.host = binding.host;
  }

  limits(dimension: string): boolean {
    return Boolean(this.binding.listOf(dimension) ?? this.owner.listOf(dimension));
  }

  requireCall(tool: GuardedTool, args: Record<string, unknown>): void {
    requireAllowed(decide(this.binding, tool, args), false);
    requireAllowed(decide(this.owner, tool, args), true);
  }

  requireWords(words: readonly string[]): void {
    requireAllowed(decideWords(this.binding, words), false);
    requireAllowed(decideWords(this.owner, words), true);
  }

  /** The same limits on the disk as it is now. Good for one call. */
  onDisk(): DiskAccess {
    this.protection.refresh();
    const limits = [this.binding, this.owner]
      .filter((policy) => policy.listOf('paths'))
      .map((policy) => ({ written: policy, real: withRealRoots(policy), byOwner: policy === this.owner }));
    return new DiskAccess(limits, this.protection, this.host);
  }
}

/** An allowed folder may be a link, unless that link lies where the bot itself could have put it. */
function withRealRoots(policy: Policy): Policy {
  const written = policy.pathPatterns;
  const resolved = written.map((pattern) => {
    const real = realPathOf(pattern.root) ?? pattern.root;
    return real === pattern.root ? pattern : pattern.withRoot(real);
  });
  const isInReach = (link: string): boolean =>
    resolved.some((pattern) => pattern.reachBelow(dirname(link)) === 'all');
  return policy.withPathPatterns(
    written.map((pattern, index) => {
      const real = resolved[index] ?? pattern;
      return real === pattern || linksOnTheWay(pattern.root).some(isInReach) ? pattern : real;
    }),
  );
}

interface PathLimit {
  written: Policy;
  real: Policy;
  byOwner: boolean;
}

export type Reach = 'all' | 'some' | 'none';

/** `entry` changes the last name itself, so a link there is not followed. */
type Use = 'read' | 'write' | 'entry';

export class DiskAccess {
  constructor(
    private readonly limits: readonly PathLimit[],
    readonly protection: Protection,
    private readonly host: Host,
  ) {}

  /** The fixed parts of the patterns, in the order written. */
  get roots(): { written: string; real: string }[] {
    return this.limits.flatMap(({ written, real }) => {
      const asWritten = written.pathPatterns;
      return real.pathPatterns.map(({ root }, index) => ({
        written: asWritten[index]?.root ?? root,
        real: root,
      }));
    });
  }

  /** The real path that a tool must use in place of `path`. Throws a `Refusal`, which never shows where a link leads. */
  resolve(path: string, use: Use, from = this.host.cwd): string {
    const shown = JSON.stringify(path);
    const real = this.locate(path, use, from);
    if (real === undefined) {
      throw denial(`${shown} passes through a link that leads nowhere.`, 'paths: dangling link');
    }
    if (use === 'read' ? this.protection.hides(real) : this.protection.keeps(real)) {
      throw denial(
        `${shown} is protected, or holds something that is. No binding can grant this.`,
        'protected path',
      );
    }
    for (const { real: policy, byOwner } of this.limits) {
      const verdict = decideValue(policy, 'paths', real);
      if (!verdict.allowed) {
        const allowed = policy.listOf('paths')?.slice(0, 20).join(', ') || 'none';
        throw denial(`${shown} leads outside the allowed paths: ${allowed}`, `real ${verdict.rule}`, byOwner);
      }
    }
    return real;
  }

  allows(real: string): boolean {
    return (
      !this.protection.hides(real) &&
      this.limits.every((limit) => decideValue(limit.real, 'paths', real).allowed)
    );
  }

  /** How much below a folder the limits allow. Protected paths may still lie within. */
  reachBelow(real: string): Reach {
    if (this.protection.hides(real)) return 'none';
    let least: Reach = 'all';
    for (const limit of this.limits) {
      const reaches = limit.real.pathPatterns.map((pattern) => pattern.reachBelow(real));
      if (reaches.includes('all')) continue;
      if (!reaches.includes('some')) return 'none';
      least = 'some';
    }
    return least;
  }

  /** A test for the entries of one folder, which spares a verdict for each where the whole folder is allowed. */
  allowsEntriesOf(folder: string): (real: string) => boolean {
    const isOpen = this.reachBelow(folder) === 'all' && !this.protection.hidesAnyIn(folder);
    return (real) => isOpen || this.allows(real);
  }

  requireWholeFolder(real: string, path: string): void {
    if (this.reachBelow(real) === 'all') return;
    throw denial(
      `Not everything below ${JSON.stringify(path)} is allowed. Handle its files one by one.`,
      'paths: part of a folder',
    );
  }

  /** A link that lands on a pattern's fixed part, alone or inside a folder, would redirect that pattern. */
  requireNoRootWithin(real: string, path: string): void {
    if (!this.roots.some((root) => isWithin(root.real, real))) return;
    throw denial(
      `Only a regular file can be moved to ${JSON.stringify(path)}, since the limits start there.`,
      'paths: start of a pattern',
    );
  }

  private locate(path: string, use: Use, cwd: string): string | undefined {
    let absolute: string;
    try {
      absolute = anchorPath(path, { ...this.host, cwd });
    } catch (error) {
      if (!(error instanceof Unacceptable)) throw error;
      throw new Refusal('INVALID_PARAM', `The path cannot be used: ${error.message}.`);
    }
    const name = basename(absolute);
    if (use !== 'entry' || name === '.' || name === '..') return realPathOf(absolute);
    const parent = realPathOf(dirname(absolute));
    return parent && join(parent, name);
  }
}

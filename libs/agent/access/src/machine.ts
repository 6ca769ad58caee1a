import { compilePolicy, decide, type GuardedTool, type Host, type Limits, type Policy } from '#common/policy';
import { Access } from './access.js';
import type { Protection } from './protection.js';

/** What the owner has said for all sources alike. */
export interface MachineSettings {
  host: Host;
  /** agent.yaml's `policy`, which the server cannot widen. */
  ownerLimits: Limits;
  waiveConfinement: boolean;
  /** Names of further variables that child processes inherit. */
  passEnv: string[];
}

/** The terms on which every source runs its tools. */
export class Machine {
  private readonly owner: Policy;
  private readonly accessByLimits = new WeakMap<Limits, Access>();

  constructor(
    readonly settings: MachineSettings,
    readonly protection: Protection,
  ) {
    this.owner = compilePolicy(settings.ownerLimits, settings.host);
  }

  /** Whether the owner's limits let the tool be offered at all. */
  offers(tool: GuardedTool): boolean {
    return decide(this.owner, tool).allowed;
  }

  accessFor(limits: Limits): Access {
    let access = this.accessByLimits.get(limits);
    if (!access) {
      access = new Access(compilePolicy(limits, this.settings.host), this.owner, this.protection);
      this.accessByLimits.set(limits, access);
    }
    return access;
  }
}

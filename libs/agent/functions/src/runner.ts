import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Backoff, Refusal, type ToolCall } from '#agent/sources';
import type { OfferedTool } from '#common/protocol';
import { Child } from './child.js';
import type { FunctionTool } from './function-tool.js';
import { RUNNER_LIMITS, type RunnerLimits, type RunnerOptions } from './options.js';

/** Each try runs the file's top level, so one that keeps failing is tried less often than a lost link. */
const MOST_SLOWDOWN = 12;

/**
 * Runs one file of tools in a child process. The process lives only while it is of use: once to learn the tools, and
 * then from a call until a long idle spell.
 */
export class FunctionRunner {
  /** Those that the owner's limits allow. None while there is a `problem`. */
  functions: FunctionTool[] = [];
  /** Why the file does not load. It is tried again meanwhile. */
  problem: string | undefined;
  /** Whether the file loads and has no tool, allowed or not. */
  isEmpty = false;
  private readonly limits: RunnerLimits;
  private readonly children = new Set<Child>();
  private readonly backoff = new Backoff();
  private current: Child | undefined;
  private starting: Promise<void> | undefined;
  private retry: NodeJS.Timeout | undefined;
  private failures = 0;
  private notBefore = 0;
  private waitingCalls = 0;
  private isClosed = false;

  constructor(private readonly options: RunnerOptions) {
    this.options = { ...options, secrets: [...(options.secrets ?? [])] };
    this.limits = { ...RUNNER_LIMITS, ...options.limits };
  }

  get tools(): OfferedTool[] {
    return this.functions.map((tool) => tool.offered);
  }

  /** Reads the file as it is now, while calls in flight finish on the old code. Resolves when that try has ended. */
  load(): Promise<void> {
    clearTimeout(this.retry);
    const wasInUse = this.current?.tools !== undefined && !this.current.isRetired;
    this.current?.retire();
    if (this.isClosed) return Promise.resolve();
    const child = new Child(this.options, this.limits);
    const startedAt = Date.now();
    this.current = child;
    this.children.add(child);
    void child.ended.then((cause) => {
      this.children.delete(child);
      if (cause === undefined || !child.tools) return;
      child.log.write(`crashed. ${cause}`);
      if (child === this.current)
        this.notBefore = Date.now() + this.backoff.afterFailure(Date.now() - startedAt);
    });
    return (this.starting = child.loaded.then((problem) =>
      child === this.current ? this.afterLoad(child, problem, wasInUse) : this.starting,
    ));
  }

  /** Rechecks the call and runs it. Gives the MCP result as JSON, or throws a `Refusal` or `Interrupted`. */
  async call(call: ToolCall): Promise<string> {
    const { current } = this;
    if (current?.tools && !current.isRetired && !current.doubt) return current.call(call);
    this.waitingCalls++;
    try {
      await current?.doubt;
      if (this.notBefore > Date.now()) await sleep(this.notBefore - Date.now());
      if (!this.starting && !this.problem && this.current?.isRetired !== false) void this.load();
      await this.starting;
    } finally {
      this.waitingCalls--;
    }
    if (!this.current?.tools || this.current.isRetired || call.isCancelled)
      throw new Refusal(
        'AGENT_NOT_CONNECTED',
        "The tool's code is not running. An admin can see why in the console.",
      );
    return this.current.call(call);
  }

  /** Closes once the calls in flight have ended. */
  async retire(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.retry);
    this.current?.retire();
    await Promise.all([...this.children].map((child) => child.ended));
  }

  async close(): Promise<void> {
    for (const child of this.children) void child.stop();
    await this.retire();
  }

  private afterLoad(child: Child, problem: string | undefined, wasInUse: boolean): void {
    this.starting = undefined;
    if (this.isClosed) return;
    if (problem !== undefined || (this.waitingCalls === 0 && !wasInUse)) child.retire();
    this.failures = problem === undefined ? 0 : Math.min(this.failures + 1, MOST_SLOWDOWN);
    if (problem !== undefined)
      this.retry = setTimeout(() => void this.load(), this.backoff.afterFailure(0) * this.failures);

    const before = [this.tools, this.problem, this.isEmpty];
    const all = problem === undefined ? [...(child.tools?.values() ?? [])] : [];
    this.functions = all.filter((tool) => this.options.machine.offers(tool));
    this.problem = problem;
    this.isEmpty = problem === undefined && all.length === 0;
    if (!isDeepStrictEqual(before, [this.tools, this.problem, this.isEmpty])) this.options.events.changed();
  }
}

import { basename, dirname, join } from 'node:path';
import type * as z from 'zod';
import { type Access, existingRealPath, type Machine } from '#agent/access';
import type { Section } from '#agent/config';
import { isProgram } from '#agent/processes';
import {
  AGENT_RESOURCE,
  Refusal,
  type Source,
  type SourceEvents,
  type SourcePlan,
  type ToolCall,
} from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import { type ServedTools, serveTools } from './serve-tools.js';
import type { Tool } from './tool.js';

const LOOK_EVERY_MS = 5000;
const LONGEST_PAUSE_MS = 300_000;

/** The program that some tools need is missing or does not work. The message has the cause and the remedy. */
export class Unusable extends Error {}

/** Tools that need another program. Any of them, and both checks, may throw `Unusable`. */
export interface Provider {
  tools: Tool[];
  /** Only looks at the disk, since every start of the agent waits for it. */
  find(): unknown;
  /** Runs the program, to learn whether it has been mended. */
  tryOut(): Promise<unknown>;
  close(): Promise<void>;
}

export interface OptionalTools<Settings> {
  /** What they are called when they are left out. */
  name: string;
  section: Section;
  schema: z.ZodObject & z.ZodType<Settings>;
  limits: Pick<OfferedResource, 'dimensions' | 'hints'>;
  provide(settings: Settings): Provider;
}

type Bare = Pick<OptionalTools<never>, 'name' | 'limits'>;

const leftOut = ({ name, limits }: Bare, reason: string): OfferedResource => ({
  ...AGENT_RESOURCE,
  ...limits,
  tools: [],
  skipped: [{ name, reason }],
});

/** Offers the tools for as long as their program is there and has not been seen to fail. */
class OptionalSource implements Source {
  offer: OfferedResource;
  private readonly served: ServedTools;
  private readonly whole: OfferedResource;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly about: Bare,
    private readonly provider: Provider,
    machine: Machine,
    private readonly events: SourceEvents,
  ) {
    this.served = serveTools(machine, provider.tools);
    this.offer = this.whole = { ...AGENT_RESOURCE, ...about.limits, tools: this.served.offered };
    if (this.served.offered.length === 0) return;
    try {
      provider.find();
    } catch (error) {
      this.withdraw(error, () => provider.find(), LOOK_EVERY_MS, LOOK_EVERY_MS);
    }
  }

  async call(call: ToolCall): Promise<string> {
    try {
      return await this.served.call(call);
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      this.withdraw(error, () => this.provider.tryOut(), LOOK_EVERY_MS, LONGEST_PAUSE_MS);
      this.events.changed();
      throw new Refusal('AGENT_NOT_CONNECTED', error.message);
    }
  }

  close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    return this.provider.close();
  }

  /** Leaves the tools out until `check` passes. The pause between checks doubles, up to `longestMs`. */
  private withdraw(cause: unknown, check: () => unknown, pauseMs: number, longestMs: number): void {
    if (this.isClosed) return;
    this.offer = leftOut(this.about, (cause as Error).message);
    const recheck = async (): Promise<void> => {
      try {
        await check();
        this.offer = this.whole;
      } catch (error) {
        this.withdraw(error, check, Math.min(2 * pauseMs, longestMs), longestMs);
      }
      this.events.changed();
    };
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void recheck(), pauseMs).unref();
  }
}

function describeIssue({ section, schema }: OptionalTools<unknown>, issue: z.core.$ZodIssue): string {
  const isUnknown = issue.code === 'unrecognized_keys';
  const path = isUnknown ? issue.keys.slice(0, 1) : issue.path;
  const known = `The settings here are ${Object.keys(schema.shape).join(', ')}`;
  const ofSection = `must be a map. Its switch is under "builtins". ${known}`;
  const problem = isUnknown ? `is not a setting. ${known}` : path.length === 0 ? ofSection : issue.message;
  return section.describe(path, `${[section.name, ...path].join('.')} ${problem}.`);
}

/** A setting with nothing after its colon is one that was left out. */
const withoutEmpty = (value: unknown): unknown =>
  typeof value === 'object' && value && !Array.isArray(value)
    ? Object.fromEntries(
        Object.entries(value).filter(([, each]) => ![null, '', '~', 'null'].includes(each as string)),
      )
    : (value ?? {});

export function planOptionalTools<Settings>(tools: OptionalTools<Settings>, machine: Machine): SourcePlan {
  const { section, schema } = tools;
  const parsed = (schema as z.ZodType<Settings>).safeParse(withoutEmpty(section.value));
  const mistake = parsed.error?.issues.map((issue) => describeIssue(tools, issue)).join('\n');

  function open(events: SourceEvents): Source {
    const reason = isProgram('/bin/sh') ? mistake : 'It needs /bin/sh. On Windows, run the agent in WSL.';
    if (parsed.success && !reason)
      return new OptionalSource(tools, tools.provide(parsed.data), machine, events);
    const offer = leftOut(tools, reason ?? '');
    return { offer, call: serveTools(machine, []).call, close: () => Promise.resolve() };
  }
  return {
    id: section.name,
    settings: mistake ?? parsed.data,
    open: (events) => Promise.resolve(open(events)),
  };
}

/** The program runs unconfined, and can be found long after the start. So the bot must not be able to supply it. */
export function requireOutOfReach(program: string, access: Access): void {
  if (!access.limits('paths')) return;
  const disk = access.onDisk();
  const entry = join(existingRealPath(dirname(program)) ?? '/', basename(program));
  if (
    disk.reachBelow('/') === 'all' ||
    ![entry, existingRealPath(program) ?? entry].some((path) => disk.allows(path))
  )
    return;
  throw new Refusal(
    'PERMISSION_DENIED',
    `The program ${program} lies within the allowed paths, where a bot could replace it. The machine's owner can install it elsewhere.`,
    'paths: holds the program',
  );
}

import type { Limits } from '#common/policy';
import type { FrameOf, OfferedResource } from '#common/protocol';

export type Progress = Pick<FrameOf<'progress'>, 'progress' | 'total' | 'message'>;

export interface ToolCall {
  /** The tool's own name. */
  tool: string;
  /** JSON text, exactly as the server checked it. */
  argumentsJson: string;
  /** The binding's. Equal limits arrive as the same object, so what is compiled from them can live in a WeakMap. */
  limits: Limits;
  /** The caller's id, for a source that keeps state for each bot. */
  bot: string;
  /** The binding's credentials, by the names in the offer. For this call alone: never to be kept or logged. */
  credentials?: Readonly<Record<string, string>>;
  /** Present when the caller wants to hear of progress. */
  onProgress?: (progress: Progress) => void;
  /** Aborts on a cancel, a timeout or a lost link. Made on first use, and costs microseconds. */
  readonly signal: AbortSignal;
  /** The cheap way to learn the same: set by the source, and called at most once. */
  onCancel?: () => void;
  readonly isCancelled: boolean;
}

/** One group of tools. */
export interface Source {
  /** As things stand. After putting a new object here, the source calls `SourceEvents.changed`. */
  readonly offer: OfferedResource;
  /** Rechecks the call and runs it. Gives the MCP result as JSON, or throws a `Refusal` or `Interrupted`. */
  call(call: ToolCall): Promise<string>;
  /** Ends every process that the source started, and all its retrying. */
  close(): Promise<void>;
}

export interface SourceEvents {
  changed(): void;
  /** A line for the agent's log. An offer's `failure` and `skipped` are logged without this. */
  warn(message: string): void;
}

/** What the settings ask for. Making one starts nothing. */
export interface SourcePlan {
  /** Unique on this agent. */
  id: string;
  /** Plain data. A reload restarts the source only if this differs. */
  settings: unknown;
  /**
   * Resolves once the first try has ended, well or badly: a source that cannot start offers its `failure`, and keeps
   * trying by itself. Sources whose offers have the same `source` are shown as one resource.
   */
  open(events: SourceEvents): Promise<Source>;
}

/** The resource that built-in tools and the owner's functions share. */
export const AGENT_RESOURCE = { source: 'builtins', type: 'agent', label: 'agent' } as const;

/** The tool did not run. */
export class Refusal extends Error {
  constructor(
    readonly code: FrameOf<'refused'>['code'],
    message: string,
    readonly rule?: string,
  ) {
    super(message);
  }
}

/** The tool was started and gave no answer, so it may have run. The message is for the bot. */
export class Interrupted extends Error {
  constructor(
    readonly reason: FrameOf<'interrupted'>['reason'],
    message: string,
  ) {
    super(message);
  }
}

export const notOffered = (): Refusal =>
  new Refusal('PERMISSION_DENIED', 'This agent does not offer that tool.', 'agent: not offered');

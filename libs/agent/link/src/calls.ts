import type { Limits } from '#common/policy';
import { type AgentFrame, type FrameOf, InFlight, LINK_LIMITS, ProtocolError } from '#common/protocol';
import {
  Interrupted,
  type Offering,
  type Progress,
  Refusal,
  RESULT_TOO_LARGE,
  type ToolCall,
  toolError,
} from '#agent/sources';
import { LimitsCache } from './limits-cache.js';

/** Calls already running may fill the send queue this far; new ones are refused well before. */
export const RESULT_BACKLOG_BYTES = 4 * LINK_LIMITS.backlogBytes;

const REFUSAL_CHARACTERS = 64 * 1024;
const PROGRESS_CHARACTERS = 4096;
const PROGRESS_BACKLOG_BYTES = 1024 * 1024;

export interface CallsOptions {
  sources: Offering;
  key: string;
  send(frame: AgentFrame, ...bodies: string[]): void;
  /** Bytes that wait to be sent. */
  backlog(): number;
  onSourceFailed(tool: string, error: unknown): void;
}

class RunningCall implements ToolCall {
  isCancelled = false;
  credentials: Record<string, string> | undefined;
  onProgress: ((progress: Progress) => void) | undefined;
  onCancel: (() => void) | undefined;
  private controller: AbortController | undefined;

  constructor(
    readonly tool: string,
    readonly argumentsJson: string,
    readonly limits: Limits,
    readonly bot: string,
  ) {}

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.isCancelled) this.controller.abort();
    return this.controller.signal;
  }

  cancel(): void {
    if (this.isCancelled) return;
    this.isCancelled = true;
    this.controller?.abort();
    this.onCancel?.();
  }
}

/** The calls of one connection. They end with it, so no answer can reach a later one, where ids begin again. */
export class Calls {
  private readonly running = new InFlight<number, RunningCall>();
  private readonly limits = new LimitsCache();
  /** The key without its `ak_`, since the digits alone give it away. */
  private readonly secret: string;
  private onDrained: (() => void) | undefined;

  constructor(private readonly options: CallsOptions) {
    this.secret = options.key.slice('ak_'.length);
  }

  start(frame: FrameOf<'call'>, [limits, argumentsJson, credentials]: string[]): void {
    const { id, tool } = frame;
    if (limits === undefined || argumentsJson === undefined)
      throw new ProtocolError('A call lacks its limits or its arguments.');
    if (this.running.has(id)) throw new ProtocolError(`Call ${id} is already running.`);
    try {
      this.admit();
      const call = new RunningCall(tool, argumentsJson, this.limits.get(limits), frame.bot ?? '');
      if (credentials) call.credentials = readCredentials(credentials);
      if (frame.progress) call.onProgress = (progress) => this.report(id, call, progress);
      void this.run(id, frame.source, call);
    } catch (error) {
      this.fail(id, tool, error);
    }
  }

  /** An unknown id is no fault: the answer and the cancel crossed. */
  cancel(id: number): void {
    this.running.get(id)?.cancel();
  }

  cancelAll(): void {
    for (const call of this.running.values()) call.cancel();
  }

  /** Takes no more calls, and says when the last one has been answered. */
  drain(onDrained: () => void): void {
    this.onDrained = onDrained;
    if (this.running.size === 0) onDrained();
  }

  private admit(): void {
    if (this.onDrained)
      throw new Refusal('AGENT_NOT_CONNECTED', 'The agent is stopping. Try again when it is back.');
    if (this.running.size >= LINK_LIMITS.callsInFlight)
      throw new Refusal(
        'RATE_LIMITED',
        `The agent is already running ${this.running.size} calls. Try again shortly.`,
      );
    if (this.options.backlog() > LINK_LIMITS.backlogBytes)
      throw new Refusal('RATE_LIMITED', 'The agent is still sending earlier results. Try again shortly.');
  }

  private async run(id: number, source: string, call: RunningCall): Promise<void> {
    this.running.set(id, call);
    try {
      const result = await this.options.sources.call(source, call);
      if (!call.isCancelled) this.options.send({ type: 'result', id }, this.fitToSend(result));
    } catch (error) {
      if (!call.isCancelled) this.fail(id, call.tool, error);
    }
    this.running.delete(id);
    if (this.running.size === 0) this.onDrained?.();
  }

  /** Progress is a courtesy, so what is malformed, late or would add to a backlog is dropped. */
  private report(id: number, call: RunningCall, { progress, total, message }: Progress): void {
    if (call.isCancelled || this.running.get(id) !== call || !Number.isFinite(progress)) return;
    if (this.options.backlog() > PROGRESS_BACKLOG_BYTES) return;
    this.options.send({
      type: 'progress',
      id,
      progress,
      total: Number.isFinite(total) ? total : undefined,
      message: typeof message === 'string' ? this.blankKey(message).slice(0, PROGRESS_CHARACTERS) : undefined,
    });
  }

  private fail(id: number, tool: string, error: unknown): void {
    const clean = (text: string): string => this.blankKey(text).slice(0, REFUSAL_CHARACTERS).toWellFormed();
    if (error instanceof Interrupted) {
      this.options.send({ type: 'interrupted', id, reason: error.reason, message: clean(error.message) });
      return;
    }
    if (error instanceof Refusal) {
      const { code, message, rule } = error;
      this.options.send({ type: 'refused', id, code, message: clean(message), rule: rule && clean(rule) });
      return;
    }
    this.options.onSourceFailed(tool, error);
    const text =
      "The tool failed unexpectedly, and may have done part of its work. The agent's log has the cause.";
    this.options.send({ type: 'result', id }, toolError(text));
  }

  /** The tool has run by now, so whatever goes wrong here is a tool error and never a refusal. */
  private fitToSend(result: string): string {
    let json = this.blankKey(result);
    // In JSON these can only be spacing, but on the link they would start a new body or frame.
    if (json.includes('\n') || json.includes('\t')) json = json.replace(/[\n\t]/g, ' ');
    // A UTF-16 unit takes three bytes at most, so most results need no counting.
    if (json.length * 3 > LINK_LIMITS.resultBytes && Buffer.byteLength(json) > LINK_LIMITS.resultBytes)
      return toolError(RESULT_TOO_LARGE);
    if (this.options.backlog() + json.length > RESULT_BACKLOG_BYTES)
      return toolError(
        'The tool ran, but its result was dropped: too many large results are waiting to be sent.',
      );
    return json;
  }

  private blankKey(text: string): string {
    return text.includes(this.secret) ? text.replaceAll(this.secret, '[redacted]') : text;
  }
}

function readCredentials(json: string): Record<string, string> {
  try {
    return JSON.parse(json) as Record<string, string>;
  } catch {
    // The parser's own message would quote the secret into the log.
    throw new Refusal('INVALID_PARAM', "The call's credentials are not JSON.");
  }
}

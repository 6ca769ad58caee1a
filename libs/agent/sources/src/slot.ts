import type { OfferedResource } from '#common/protocol';
import { Refusal, type Source, type SourceEvents, type SourcePlan, type ToolCall } from './source.js';

/** One plan's source, from its opening until its last call has ended. */
export class Slot {
  /** Never rejects. */
  readonly opened: Promise<void>;
  private source: Source | undefined;
  private calls = 0;
  private onIdle: (() => void) | undefined;
  private closed: Promise<void> | undefined;

  /** `standIn` is what the slot's predecessor offered, so that bots see no gap while this one opens. */
  constructor(
    readonly plan: SourcePlan,
    events: SourceEvents,
    private standIn?: OfferedResource,
  ) {
    this.opened = plan
      .open(events)
      .then(
        (source) => void (this.source = source),
        (error: unknown) => events.warn(`${plan.id} could not be opened: ${String(error)}`),
      )
      .then(() => {
        this.standIn = undefined;
        events.changed();
      });
  }

  get offer(): OfferedResource | undefined {
    return this.source?.offer ?? this.standIn;
  }

  async call(call: ToolCall): Promise<string> {
    this.calls++;
    try {
      if (!this.source) await this.opened;
      if (!this.source || call.isCancelled)
        throw new Refusal('AGENT_NOT_CONNECTED', "The tool's source is not running.");
      return await this.source.call(call);
    } finally {
      if (--this.calls === 0) this.onIdle?.();
    }
  }

  /** Closes once the calls in flight have ended. */
  async retire(): Promise<void> {
    await this.opened;
    if (this.calls > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
    await this.close();
  }

  /** Does not wait for a source that is still opening, which may take as long as its connect timeout. */
  async close(): Promise<void> {
    if (this.source) await (this.closed ??= this.source.close());
    else void this.opened.then(() => this.source && this.close());
  }
}

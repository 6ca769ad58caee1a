import { isDeepStrictEqual } from 'node:util';
import type { OfferedResource } from '#common/protocol';
import { Admission } from './admission.js';
import { merge, type Merged } from './merge.js';
import { Slot } from './slot.js';
import { Refusal, type SourceEvents, type SourcePlan, type ToolCall } from './source.js';

export { nameOf } from './merge.js';

interface Part {
  offer: OfferedResource;
  slot: Slot;
}

/** What a link needs of the agent's sources. */
export interface Offering {
  readonly offers: OfferedResource[];
  call(source: string, call: ToolCall): Promise<string>;
}

/** Keeps the running sources in step with the plans. */
export class SourceSet implements Offering {
  offers: OfferedResource[] = [];
  private slots = new Map<string, Slot>();
  private readonly retiring = new Set<Slot>();
  private readonly admission = new Admission((message) => this.events.warn(message));
  private resources = new Map<string, Merged<Part>>();

  /** `events.changed` is called whenever `offers` has changed. */
  constructor(private readonly events: SourceEvents) {}

  /** Sources that are no longer wanted finish their calls first. Resolves when each new one has had its first try. */
  async apply(plans: readonly SourcePlan[]): Promise<void> {
    const before = this.slots;
    const events = {
      changed: (): void => this.refresh(),
      warn: (text: string): void => this.events.warn(text),
    };
    this.slots = new Map(
      plans.map((plan) => {
        const old = before.get(plan.id);
        const isSame = old && isDeepStrictEqual(old.plan.settings, plan.settings);
        return [plan.id, isSame ? old : new Slot(plan, events, old?.offer)];
      }),
    );
    for (const [id, slot] of before) if (this.slots.get(id) !== slot) void this.retire(slot);
    this.refresh();
    await Promise.all([...this.slots.values()].map((slot) => slot.opened));
  }

  call(source: string, call: ToolCall): Promise<string> {
    const resource = this.resources.get(source);
    if (!resource) throw new Refusal('AGENT_NOT_CONNECTED', `The agent has no source named "${source}".`);
    return resource.ownerOf(call.tool).slot.call(call);
  }

  async close(): Promise<void> {
    const slots = [...this.slots.values(), ...this.retiring];
    await Promise.allSettled(slots.map((slot) => slot.close()));
  }

  private async retire(slot: Slot): Promise<void> {
    this.retiring.add(slot);
    await slot
      .retire()
      .catch((error: unknown) => this.events.warn(`${slot.plan.id} did not close: ${String(error)}`));
    this.retiring.delete(slot);
  }

  private refresh(): void {
    const parts = new Map<string, [Part, ...Part[]]>();
    for (const slot of this.slots.values()) {
      const { offer } = slot;
      if (offer) parts.set(offer.source, [...(parts.get(offer.source) ?? []), { offer, slot }]);
    }
    this.resources = new Map([...parts].map(([source, ofOne]) => [source, merge(ofOne)]));
    const offers = this.admission.admit([...this.resources.values()].map(({ offer }) => offer));
    if (isDeepStrictEqual(offers, this.offers)) return;
    this.offers = offers;
    this.events.changed();
  }
}

import { LINK_LIMITS, type OfferedResource, type OfferedTool } from '#common/protocol';

interface Part {
  offer: OfferedResource;
}

export interface Merged<Owner> {
  offer: OfferedResource;
  /** Which part takes the calls of a tool. */
  ownerOf(tool: string): Owner;
}

export const nameOf = (tool: OfferedTool): string =>
  String((JSON.parse(tool.definition) as { name: unknown }).name);

/** Makes one resource of several parts. Of two tools with one name, the earlier part's stays. */
export function merge<Owner extends Part>([first, ...others]: [Owner, ...Owner[]]): Merged<Owner> {
  if (others.length === 0) return { offer: withinLimits(first.offer), ownerOf: () => first };
  const offers = [first, ...others].map(({ offer }) => offer);
  const owners = new Map<string, Owner>();
  const tools: OfferedTool[] = [];
  const skipped = offers.flatMap((offer) => offer.skipped ?? []);
  for (const part of [first, ...others]) {
    for (const tool of part.offer.tools) {
      const name = nameOf(tool);
      if (owners.has(name))
        skipped.push({ name, reason: 'Another tool of this agent has that name. Rename it.' });
      else {
        owners.set(name, part);
        tools.push(tool);
      }
    }
  }
  const dimensions = [...new Set(offers.flatMap((offer) => offer.dimensions))];
  const hints = offers.flatMap((offer) => offer.hints ?? []);
  return {
    offer: withinLimits({ ...first.offer, dimensions, hints, tools, skipped }),
    ownerOf: (tool) => owners.get(tool) ?? first,
  };
}

const fit = (text: string, length: number): string =>
  text.slice(0, length).replaceAll('\0', '\uFFFD').toWellFormed();

/** Cuts what can be cut to the link's limits. */
function withinLimits(offer: OfferedResource): OfferedResource {
  const { toolsPerResource, explanationCharacters } = LINK_LIMITS;
  const surplus = offer.tools.length - toolsPerResource;
  const overflow = { name: `${surplus} more tools`, reason: `A resource holds ${toolsPerResource} at most.` };
  const skipped = [...(surplus > 0 ? [overflow] : []), ...(offer.skipped ?? [])];
  return {
    ...offer,
    label: fit(offer.label, 256),
    tools: offer.tools.slice(0, toolsPerResource),
    failure: offer.failure && fit(offer.failure, explanationCharacters),
    skipped: skipped
      .slice(0, toolsPerResource)
      .map(({ name, reason }) => ({ name: fit(name, 256), reason: fit(reason, explanationCharacters) })),
  };
}

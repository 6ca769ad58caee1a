import { isWithin, type Machine } from '#agent/access';
import type { AgentConfig } from '#agent/config';
import { notOffered, type Source, type SourcePlan } from '#agent/sources';
import { type Entry, type Mistake, readEntries } from './entries.js';
import { offerOf } from './offer.js';

function planMistakes(mistakes: Mistake[]): SourcePlan {
  const source: Source = {
    offer: offerOf([], mistakes),
    call: () => Promise.reject(notOffered()),
    close: () => Promise.resolve(),
  };
  return { id: 'functions', settings: mistakes, open: () => Promise.resolve(source) };
}

function planEntry(entry: Entry, others: string[], machine: Machine): SourcePlan {
  // Before any bot is served, and even if nothing is there yet.
  machine.protection.keepReadOnly(entry.path);
  for (const path of [entry.python, entry.env['VIRTUAL_ENV']])
    if (path?.startsWith('/')) machine.protection.keepReadOnly(path);
  return {
    id: `functions ${entry.path}`,
    settings: { entry, others },
    async open(events) {
      const { FunctionSource } = await import('./function-source.js');
      const source = new FunctionSource({ entry, others, machine, events });
      await source.look();
      return source;
    },
  };
}

/** A plan for each entry under `tools`, so that a change to one restarts no other. */
export function planFunctions(config: AgentConfig, machine: Machine): SourcePlan[] {
  const read = readEntries(config.sections.tools, machine);
  const mistakes = read.filter((item) => 'reason' in item);
  // Of two entries for one path, the later holds.
  const entries = new Map(read.filter((item) => 'path' in item).map((entry) => [entry.path, entry]));
  const within = ({ path }: Entry): string[] =>
    [...entries.keys()].filter((other) => other !== path && isWithin(other, path));
  return [
    ...[...entries.values()].map((entry) => planEntry(entry, within(entry), machine)),
    ...(mistakes.length > 0 ? [planMistakes(mistakes)] : []),
  ];
}

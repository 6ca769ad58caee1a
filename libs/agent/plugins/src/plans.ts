import type { Machine } from '#agent/access';
import type { AgentConfig } from '#agent/config';
import type { SourcePlan } from '#agent/sources';
import { readEntries } from './entries.js';

export function planPlugins(config: AgentConfig, machine: Machine): SourcePlan[] {
  const section = config.sections.plugins;
  const entries = readEntries(section);
  const ids = entries.map(({ path, index }) =>
    path && entries.find((entry) => entry.path === path)?.index === index
      ? `plugin ${path}`
      : `plugin ${index + 1}`,
  );
  return entries.map((entry, position) => {
    const id = ids[position] ?? '';
    const { index, ...settings } = entry;
    // Even if it is missing or refused: a bot that could put a file there would have the owner's whole account.
    if (entry.path) machine.protection.keepReadOnly(entry.path);
    if (entry.python?.startsWith('/')) machine.protection.keepReadOnly(entry.python);
    return {
      id,
      settings,
      async open(events) {
        const { PluginSource } = await import('./plugin-source.js');
        return new PluginSource({ id, listed: ids, entry, section, machine, events }).open();
      },
    };
  });
}

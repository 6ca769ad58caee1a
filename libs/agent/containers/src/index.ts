import type { Machine } from '#agent/access';
import { planOptionalTools } from '#agent/builtins';
import type { AgentConfig } from '#agent/config';
import type { SourcePlan } from '#agent/sources';
import { Containers } from './run-container.js';
import { type Settings, settingsSchema } from './settings.js';

export function planContainers(config: AgentConfig, machine: Machine): SourcePlan[] {
  if (!config.builtins.sandbox) return [];
  const tools = {
    name: 'run_container',
    section: config.sections.containers,
    schema: settingsSchema,
    limits: { dimensions: ['paths', 'commands', 'images'] },
    provide: (settings: Settings): Containers => new Containers(settings, machine),
  };
  return [planOptionalTools(tools, machine)];
}

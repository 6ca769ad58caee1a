import type { Machine } from '#agent/access';
import { planOptionalTools } from '#agent/builtins';
import type { AgentConfig } from '#agent/config';
import type { SourcePlan } from '#agent/sources';
import { BrowserProvider } from './provider.js';
import { type Settings, settingsSchemaOf } from './settings.js';

const HOSTS_HINT = {
  dimension: 'hosts',
  description:
    'The sites that the browser may reach, for pages, redirects and all that a page loads. A pattern with no port covers every port. It does not limit run_shell.',
  example: '*.example.com',
};

export function planBrowser(config: AgentConfig, machine: Machine): SourcePlan[] {
  if (!config.builtins.browser) return [];
  const section = config.sections.browser;
  const tools = {
    name: 'browser_*',
    section,
    schema: settingsSchemaOf(section),
    limits: { dimensions: ['hosts'], hints: [HOSTS_HINT] },
    provide: (settings: Settings): BrowserProvider => new BrowserProvider(settings, machine),
  };
  return [planOptionalTools(tools, machine)];
}

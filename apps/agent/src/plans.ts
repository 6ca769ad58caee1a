import { homedir } from 'node:os';
import { Machine, type Protection } from '#agent/access';
import { planBrowser } from '#agent/browser';
import { planBuiltins } from '#agent/builtins';
import type { AgentConfig } from '#agent/config';
import { planContainers } from '#agent/containers';
import { planFunctions } from '#agent/functions';
import { planMcpServers } from '#agent/mcp';
import { planPlugins } from '#agent/plugins';
import type { SourcePlan } from '#agent/sources';
import type { Host } from '#common/policy';

export const thisHost = (): Host => ({ platform: process.platform, home: homedir(), cwd: process.cwd() });

/** Every source that the settings ask for. Built-in tools come first, so no function can take their names. */
export function planSources(config: AgentConfig, protection: Protection): SourcePlan[] {
  const { policy: ownerLimits, waiveConfinement, passEnv } = config;
  const machine = new Machine({ host: thisHost(), ownerLimits, waiveConfinement, passEnv }, protection);
  return [
    planBuiltins(config.builtins, machine),
    ...planContainers(config, machine),
    ...planBrowser(config, machine),
    ...planFunctions(config, machine),
    ...planMcpServers(config, machine),
    ...planPlugins(config, machine),
  ].map((plan) => ({ ...plan, settings: [plan.settings, machine.settings] }));
}

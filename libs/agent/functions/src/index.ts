import type { Machine } from '#agent/access';
import type { AgentConfig } from '#agent/config';
import type { SourcePlan } from '#agent/sources';

export const planFunctions: (config: AgentConfig, machine: Machine) => SourcePlan[] = () => [];
export type { RunnerOptions } from './options.js';
export { FunctionRunner } from './runner.js';

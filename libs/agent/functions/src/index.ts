export type { RunnerOptions } from './options.js';
export { planFunctions } from './plan.js';
export { FunctionRunner } from './runner.js';

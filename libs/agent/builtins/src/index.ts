export { planBuiltins } from './builtins.js';
export { Gate } from './gate.js';
export * from './serve-tools.js';
export * from './tool.js';

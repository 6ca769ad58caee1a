export * from './config-error.js';
export * from './edit.js';
export * from './load.js';
export * from './paths.js';
export * from './proxy.js';
export { emptyAs, text, toggle } from './schema.js';
export * from './section.js';
export * from './settings-file.js';
export * from './variables.js';

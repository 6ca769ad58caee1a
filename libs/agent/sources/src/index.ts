export * from './backoff.js';
export * from './results.js';
export * from './source.js';
export * from './source-set.js';
export * from './secrets.js';

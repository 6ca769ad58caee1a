export * from './environment.js';
export * from './output.js';
export * from './process-tree.js';
export * from './line-process.js';
export * from './line-splitter.js';
export * from './memory.js';

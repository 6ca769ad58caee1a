export * from './init.js';
export * from './installed.js';
export * from './pack.js';

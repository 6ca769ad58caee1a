export * from './access.js';
export * from './machine.js';
export * from './protection.js';
export * from './real-path.js';

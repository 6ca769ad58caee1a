export * from './arg.js';
export * from './tool.js';

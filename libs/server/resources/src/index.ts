export { isReservedName } from './inventory.js';
export * from './names.js';
export * from './resource.entity.js';
export * from './resources.js';
export * from './resources.module.js';
export * from './tool-sets.js';

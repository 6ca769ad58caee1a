export * from './blanker.js';
export * from './credential.entity.js';
export * from './credentials.module.js';
export { Vault } from './vault.js';

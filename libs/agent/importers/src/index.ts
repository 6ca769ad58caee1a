export { addServers } from './add-servers.js';
export { CLIENTS, type ClientId, type Surroundings } from './clients.js';
export { masked } from './mask.js';
export * from './plan.js';

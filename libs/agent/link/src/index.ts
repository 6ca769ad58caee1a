export * from './dialer.js';
export * from './events.js';
export { endingOfError, endingOfResponse } from './failures.js';
export * from './link.js';

export * from './codec.js';
export * from './frame-sender.js';
export * from './frames.js';
export * from './in-flight.js';
export * from './link.js';
export * from './definition.js';

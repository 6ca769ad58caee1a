export * from './fingerprint.js';
export * from './pinned-request.js';

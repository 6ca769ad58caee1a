export * from './issues.js';
export * from './pull-requests.js';
export * from './search.js';

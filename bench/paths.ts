import { join } from 'node:path';
import { PROJECT_ROOT } from '#testing/harness';

export const PEERS_FOLDER = join(PROJECT_ROOT, 'bench', 'peers');

export function programPath(
  name: 'echo-server' | 'echo-http-server' | 'floor-gateway' | 'floor-agent',
): string {
  return join(import.meta.dirname, 'programs', `${name}.js`);
}

export const CLI = join(PROJECT_ROOT, 'dist', 'cli', 'gatehouse.mjs');

export const AGENT = join(PROJECT_ROOT, 'dist', 'agent', 'gatehouse-agent.mjs');

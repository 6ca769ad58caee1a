import { type AgentConfig, loadConfig, proxyFor } from '#agent/config';
import { applyEnvFile } from './env-file.js';

/** All that a link depends on. A change to any of it needs a new one. */
export interface Route {
  url: string;
  key: string;
  ca: string | undefined;
  fingerprint: string | undefined;
  proxy: URL | undefined;
}

export interface Settings {
  config: AgentConfig;
  route: Route;
}

function routeOf(config: AgentConfig): Route {
  const { platformUrl: url, agentKey: key, ca, fingerprint } = config;
  return { url, key, ca, fingerprint, proxy: proxyFor(new URL(url), process.env) };
}

export function loadSettings(configFile: string): Settings {
  const config = loadConfig(configFile);
  applyEnvFile(configFile);
  return { config, route: routeOf(config) };
}

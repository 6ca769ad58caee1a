import { ConfigError } from './config-error.js';

const REFERENCE = /\$(\$?)\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/**
 * Expands `${NAME}`, `${env:NAME}` and `${NAME:-fallback}`. `$${NAME}` stands for the text `${NAME}`.
 * Each value taken from the environment is added to `used`, so that the caller can keep it out of messages.
 */
export function expandVariables(text: string, used?: Set<string>, environment = process.env): string {
  return text.replace(REFERENCE, (whole, escape: string, name: string, fallback?: string) => {
    if (escape) return whole.slice(1);
    const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
    if (!value && fallback !== undefined) return fallback;
    if (value === undefined)
      throw new ConfigError(`the variable ${name} is not set in the agent's environment.`);
    used?.add(value);
    return value;
  });
}

/** The variables that `expandVariables` would look up. */
export function variablesIn(text: string): { name: string; hasFallback: boolean }[] {
  return [...text.matchAll(REFERENCE)]
    .filter(([, escape]) => !escape)
    .map(([, , name = '', fallback]) => ({ name, hasFallback: fallback !== undefined }));
}

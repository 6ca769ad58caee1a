import { existsSync } from 'node:fs';
import { parse } from 'dotenv';
import { readText } from '#agent/config';
import { envFileOf } from './agent-files.js';

/** What the process was started with, for each name that the file has set. */
const inherited = new Map<string, string | undefined>();

export function readEnvFile(configFile: string): Record<string, string> {
  const file = envFileOf(configFile);
  return existsSync(file) ? parse(readText(file)) : {};
}

/** Lays the file's variables over the process's own. The agent reads it itself, since launchd has no such file. */
export function applyEnvFile(configFile: string): void {
  const values = readEnvFile(configFile);
  for (const [name, value] of inherited) {
    if (value === undefined) Reflect.deleteProperty(process.env, name);
    else process.env[name] = value;
  }
  inherited.clear();
  for (const [name, value] of Object.entries(values)) {
    inherited.set(name, process.env[name]);
    process.env[name] = value;
  }
}

/** Undefined for the rare value that no kind of quotes can hold. */
export function envLine(name: string, value: string): string | undefined {
  return ["'", '"', '`']
    .filter((quote) => !value.includes(quote))
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((line) => parse(line)[name] === value);
}

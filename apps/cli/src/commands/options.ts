import { InvalidArgumentError, Option } from 'commander';
import { CliError } from '../failure.js';

export interface SearchOptions {
  search?: string;
}

export function examples(...commands: string[]): string {
  return ['\nExamples:', ...commands.map((command) => `  gatehouse ${command}`)].join('\n');
}

export function yesOption(): Option {
  return new Option('-y, --yes', 'do not ask for confirmation');
}

export function searchOption(): Option {
  return new Option('--search <text>', 'only those whose name contains this');
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text.trim()) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to 999999999.`);
  };
}

/** For an option that may be given several times. */
export function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Reads `name=value`. `usage` shows the option's form. */
export function splitPair(text: string, usage: string): [string, string] {
  const at = text.indexOf('=');
  if (at < 1) throw new CliError('INVALID_PARAM', `Write it as ${usage}.`);
  return [text.slice(0, at).trim(), text.slice(at + 1)];
}

import { setTimeout as sleep } from 'node:timers/promises';
import { logFileOf } from '../agent-files.js';
import { EXIT } from '../exit-codes.js';
import { LogReader } from '../log-file.js';
import { findRunning } from '../run-record.js';
import { print, printError } from '../terminal.js';

const LOOK_EVERY_MS = 200;

export interface LogsOptions {
  config: string;
  lines: number;
  follow?: boolean;
  json?: boolean;
}

export async function logs({ config, lines: count, follow, json }: LogsOptions): Promise<number> {
  const reader = new LogReader(findRunning(config)?.logFile ?? logFileOf(config));
  const show = (line: string): void => print(json ? JSON.stringify(entryOf(line)) : line);
  const lines = [...reader.older(), ...reader.read()];
  if (lines.length === 0) printError(`No agent has logged anything with ${config}`);
  lines.slice(Math.max(0, lines.length - count)).forEach(show);
  if (!follow) return EXIT.ok;

  // As when `head` or `grep -m 1` has had enough.
  process.stdout.on('error', () => process.exit(EXIT.ok));
  for (;;) {
    await sleep(LOOK_EVERY_MS);
    reader.read().forEach(show);
  }
}

/** What Node prints as it dies has no time. */
function entryOf(line: string): { time: string | null; message: string } {
  const [, time = null, message = line] = /^(\d{4}-\S+Z) (.*)/.exec(line) ?? [];
  return { time, message };
}

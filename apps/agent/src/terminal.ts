import { hideKeys } from '#agent/config';
import { appendToLog } from './log-file.js';

// A closed pipe or terminal must not take the running calls down with it.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

/** One line with no key, and no character that a terminal would obey. */
export function printable(text: string): string {
  return hideKeys(text).replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function print(line: string): void {
  process.stdout.write(`${printable(line)}\n`);
}

export function printError(message: string): void {
  process.stderr.write(`${message.split('\n').map(printable).join('\n')}\n`);
}

/** Text of several lines, with the later ones lined up under the first. */
export function printUnder(head: string, text: string): void {
  for (const [index, line] of text.trimEnd().split(/\r?\n/).entries())
    print((index === 0 ? head : ' '.repeat(head.length)) + line);
}

export function printJson(value: unknown): void {
  for (const line of JSON.stringify(value, null, 2).split('\n')) print(line);
}

/** Exits once a slow reader of the output has had all of it. */
export function exit(code: number): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
}

const LINE_CHARACTERS = 8192;

let logFile: string | undefined;
let echoes = true;

/** With `echo`, the lines go to the process's output too. */
export function logTo(file: string, { echo }: { echo: boolean }): void {
  logFile = file;
  echoes = echo;
}

function record(line: string): string {
  const entry = `${new Date().toISOString()} ${printable(line).slice(0, LINE_CHARACTERS)}\n`;
  if (logFile) appendToLog(logFile, entry);
  return entry;
}

/** For the running agent, whose output is read as a log. */
export function log(line: string, stream: NodeJS.WritableStream = process.stdout): void {
  const entry = record(line);
  if (echoes) stream.write(entry);
}

export function logProblem(line: string): void {
  log(line, process.stderr);
}

/** Why the agent ends: plain for someone at the terminal, and in the log for whoever looks later. */
export function logFatal(message: string): void {
  message.split('\n').forEach(record);
  if (echoes) printError(message);
}

import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { CliError } from '../failure.js';
import { printable } from './text.js';

export interface ConfirmOptions {
  yes?: boolean;
}

export interface PasswordOptions {
  passwordStdin?: boolean;
}

/** Only a person at a terminal is asked. */
export function willAsk({ yes }: ConfirmOptions): boolean {
  return !yes && process.stdin.isTTY;
}

export async function confirm(question: string, options: ConfirmOptions): Promise<void> {
  if (!willAsk(options)) return;
  if (!/^y(es)?$/i.test((await readAnswer(`${question} [y/N] `, 'shown')).trim())) throw cancelled();
}

export async function askEmail(): Promise<string> {
  needTerminal('the email address', '--email');
  return (await readAnswer('Email: ', 'shown')).trim();
}

export function askPassword(label: string): Promise<string> {
  needTerminal('the password', '--password-stdin');
  return readAnswer(`${label}: `, 'hidden');
}

export async function askNewPassword(): Promise<string> {
  const password = await askPassword('New password');
  if (password === (await askPassword('New password again'))) return password;
  throw new CliError('INVALID_PARAM', 'The two passwords differ. Nothing was changed.');
}

/** Typed unseen at a terminal. Otherwise it is all of standard input, which may have several lines. */
export function readSecret(label: string): Promise<string> {
  return process.stdin.isTTY ? readAnswer(`${label}: `, 'hidden') : text(process.stdin);
}

/** One line for each name. Spaces are kept, since a password may begin or end with one. */
export async function readStdinLines<const Names extends string[]>(
  ...names: Names
): Promise<{ [Index in keyof Names]: string }> {
  const lines = (await text(process.stdin)).split(/\r?\n/).filter(Boolean);
  if (lines.length === names.length) return lines as { [Index in keyof Names]: string };
  const expected = names.map((name) => `one line with ${name}`).join(', then ');
  throw new CliError('INVALID_PARAM', `Standard input must hold ${expected}.`);
}

function needTerminal(what: string, option: string): void {
  if (process.stdin.isTTY) return;
  throw new CliError('INVALID_PARAM', `There is no terminal to ask for ${what}. Use ${option}.`);
}

function readAnswer(question: string, echo: 'shown' | 'hidden'): Promise<string> {
  // In terminal mode readline does the echoing, so without an output nothing typed is shown.
  const output = echo === 'shown' ? process.stderr : undefined;
  const reader = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  if (!output) process.stderr.write(question);
  return new Promise((resolve, reject) => {
    const onClose = (): void => {
      process.stderr.write('\n');
      reject(cancelled());
    };
    reader.once('close', onClose).question(printable(question), (answer) => {
      reader.off('close', onClose).close();
      if (!output) process.stderr.write('\n');
      resolve(answer);
    });
  });
}

function cancelled(): CliError {
  return new CliError('CANCELLED', 'Cancelled. Nothing was changed.');
}

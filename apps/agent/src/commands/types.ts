import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { programFolder } from '#agent/config';
import { print } from '../terminal.js';

/** Declarations only, so that neither can take the place of the helper that the agent provides. */
const FILES = ['gatehouse.d.ts', 'gatehouse.pyi'];

export function addTypesCommand(program: Command): void {
  program
    .command('types <folder>')
    .description('write the types of the tool helpers into a folder of functions, for your editor')
    .action((folder: string) => {
      mkdirSync(folder, { recursive: true });
      for (const name of FILES) {
        copyFileSync(join(programFolder(), 'sdk', name), join(folder, name));
        print(`Wrote ${join(folder, name)}`);
      }
    });
}

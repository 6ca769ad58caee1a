import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROJECT_ROOT, scratchFolder, until } from '#testing/harness';

export function save(home, name, text) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text);
}

/** A home that holds the manual's examples in these languages, each under the name in its first line. */
export function homeWithExamples(...languages) {
  const home = scratchFolder();
  const page = readFileSync(join(PROJECT_ROOT, 'docs/functions.md'), 'utf8');
  for (const [, language, code, name] of page.matchAll(/```(\w+)\n((?:\/\/|#) (tools\/\S+)\n.*?)```/gs))
    if (languages.includes(language)) save(home, name, code);
  save(home, 'work/notes.txt', 'buy milk\nsell milk\nrest\n');
  return home;
}

export const untilOffered = (bot, ...names) =>
  until(`${names} are offered`, async () => {
    const offered = await bot.toolNames();
    return names.every((name) => offered.includes(name));
  });

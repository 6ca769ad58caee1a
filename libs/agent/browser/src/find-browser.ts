import { isAbsolute, join } from 'node:path';
import { Unusable } from '#agent/builtins';
import { type Environment, findProgram, isProgram } from '#agent/processes';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];

function usualPlaces(home: string): string[] {
  if (process.platform !== 'darwin') return ['/opt/google/chrome/chrome', '/snap/bin/chromium'];
  return ['/Applications', join(home, 'Applications')].flatMap((folder) =>
    ['Chromium', 'Google Chrome'].map((name) => `${folder}/${name}.app/Contents/MacOS/${name}`),
  );
}

/** `wanted` is the owner's choice: a path, or a name on PATH. It runs nothing. */
export function findBrowser(wanted: string | undefined, env: Environment, home: string): string {
  for (const name of wanted ? [wanted] : [...NAMES, ...usualPlaces(home)]) {
    const program = isAbsolute(name) ? name : findProgram(name, env);
    if (program && isProgram(program)) return program;
  }
  throw new Unusable(
    wanted
      ? `There is no program ${wanted}. Install it, or correct browser.path in agent.yaml.`
      : 'Neither Chromium nor Chrome was found. Install one, name it as browser.path in agent.yaml, or set builtins.browser to false.',
  );
}

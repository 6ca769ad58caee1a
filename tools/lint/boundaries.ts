import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

/** Each of these may import only those before it. News that must travel the other way is an event. */
const SERVER_ORDER = [
  'core',
  'audit',
  'identity',
  'credentials',
  'agents',
  'gateway',
  'resources',
  'bots',
  'bindings',
  'calls',
  'mcp',
  'sessions',
  'chat',
  'mesh',
  'monitoring',
  'console',
];

/** The groups of libraries that each part of the product may import. Tests, bench, demo and tools may import any. */
const ALLOWED_GROUPS: Record<string, string[] | undefined> = {
  'libs/common': ['common'],
  'libs/host': ['common', 'host'],
  'libs/agent': ['common', 'host', 'agent', 'sdk'],
  'libs/server': ['common', 'host', 'server', 'migrations'],
  'apps/agent': ['common', 'host', 'agent'],
  'apps/cli': ['common', 'host'],
  'apps/console': ['common'],
  'apps/server': ['common', 'host', 'server', 'migrations'],
  migrations: ['common'],
};

const MAY_IMPORT_ANY_GROUP = /^(libs\/testing|e2e|bench|demo|tools)(\/|$)/;
const RUNS_IN_BROWSER = ['libs/common/contracts', 'libs/common/api-client', 'apps/console'];
const SERVER_FRAMEWORKS = /^(@nestjs\/|typeorm(\/|$))/;

/** The library, app or top folder that holds a file, given its path from the root of the workspace. */
export function projectOf(file: string): string {
  const parts = file.split('/');
  const depth = parts[0] === 'libs' ? 3 : parts[0] === 'apps' ? 2 : 1;
  return parts.slice(0, depth).join('/');
}

export function isTest(file: string): boolean {
  return file.endsWith('.spec.ts');
}

/** Says why `file` may not import `specifier`, if it may not. */
export function findViolation(file: string, specifier: string): string | undefined {
  const project = projectOf(file);
  if (specifier.startsWith('.') || specifier.startsWith('/')) {
    const target = posix.resolve('/root', posix.dirname(file), specifier);
    return `${target}/`.startsWith(`/root/${project}/`)
      ? undefined
      : `A path must not leave ${project}. Import a library as #<group>/<name>.`;
  }
  if (MAY_IMPORT_ANY_GROUP.test(project) || specifier === '#package') return undefined;
  if (specifier.startsWith('#')) return checkLibrary(file, specifier);
  if (SERVER_FRAMEWORKS.test(specifier) && !/^(libs\/server\/|apps\/server$|migrations$)/.test(project)) {
    return `Only the server may use ${specifier}.`;
  }
  if (isBuiltin(specifier) && RUNS_IN_BROWSER.includes(project) && !isTest(file)) {
    return `${project} runs in the browser too, so it must not import from Node.`;
  }
  return undefined;
}

function checkLibrary(file: string, specifier: string): string | undefined {
  const project = projectOf(file);
  const [group = '', name = ''] = specifier.slice(1).split('/');
  if (group === 'testing') {
    return isTest(file) ? undefined : 'Only tests, bench and demo may import #testing libraries.';
  }
  const part = project.split('/').slice(0, 2).join('/');
  const allowed = ALLOWED_GROUPS[part] ?? [];
  if (!allowed.includes(group)) {
    return `${part} must not import ${specifier}. It may import from: ${allowed.join(', ') || 'no group'}.`;
  }
  if (
    RUNS_IN_BROWSER.includes(project) &&
    !isTest(file) &&
    !RUNS_IN_BROWSER.includes(`libs/${group}/${name}`)
  ) {
    return `${project} runs in the browser too, and ${specifier} may need Node.`;
  }
  if (part === 'libs/server' && group === 'server') {
    const own = posix.basename(project);
    const earlier = SERVER_ORDER.slice(0, Math.max(0, SERVER_ORDER.indexOf(own)));
    if (!earlier.includes(name) && !(isTest(file) && name === own)) {
      return `${own} may import only the server libraries before it in: ${SERVER_ORDER.join(' ')}.`;
    }
  }
  return undefined;
}

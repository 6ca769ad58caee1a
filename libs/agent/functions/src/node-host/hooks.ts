import { readFileSync, statSync } from 'node:fs';
import type { LoadHookSync, ResolveHookSync } from 'node:module';
import { dirname, resolve as resolvePath } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { transform } from 'sucrase';
import { IMPORTS_CHANNEL, pathOfPart } from './parts.js';

// Each hook returns what the next one gives without looking at it, so it serves as a synchronous hook and as an
// asynchronous one.

const ENDINGS = ['', '.ts', '.js', '/index.ts', '/index.js'];

const imports = new BroadcastChannel(IMPORTS_CHANNEL);
imports.unref();

const isInstalled = (path: string): boolean => path.includes('/node_modules/');

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Finds `gatehouse`, and a sibling as TypeScript lets it be written: with no ending, or with `.js` for `.ts`. */
export function locate(specifier: string, importer: string): string | undefined {
  if (specifier === 'gatehouse') return pathOfPart('gatehouse');
  if (!/^\.\.?(?:\/|$)/.test(specifier) || isInstalled(importer)) return undefined;
  const path = resolvePath(dirname(importer), specifier);
  return [...ENDINGS.map((ending) => path + ending), path.replace(/\.([cm]?)js$/, '.$1ts')].find(isFile);
}

/** Lines keep their numbers, so traces need no source map. */
export function compile(path: string, format: 'module' | 'commonjs'): string {
  return transform(readSource(path), {
    transforms: format === 'module' ? ['typescript'] : ['typescript', 'imports'],
    disableESTransforms: true,
    preserveDynamicImport: true,
    injectCreateRequireForImportRequire: format === 'module',
    filePath: path,
  }).code;
}

const readSource = (path: string): string => new TextDecoder().decode(readFileSync(path));

/** By its syntax, whatever a package.json somewhere above it says. */
function isCommonJs(source: string): boolean {
  try {
    compileFunction(source);
    return true;
  } catch {
    return false;
  }
}

/** The owner's file as an ES module, where Node would not take it as it is. */
function moduleSource(path: string, isDeclaredJson: boolean): string | undefined {
  if (/\.json$/i.test(path) && !isDeclaredJson)
    return `export default JSON.parse(${JSON.stringify(readSource(path))});`;
  if (!/\.(?:[cm]?ts|js)$/i.test(path)) return undefined;
  if (!/\.cts$/i.test(path)) {
    const isJavaScript = /\.js$/i.test(path);
    const source = isJavaScript ? readSource(path) : compile(path, 'module');
    if (/\.mts$/i.test(path) || !isCommonJs(source)) return source;
    if (isJavaScript) return undefined;
  }
  return `import { createRequire } from 'node:module'; export default createRequire(import.meta.url)(${JSON.stringify(path)});`;
}

const isImport = (conditions: Iterable<string> | undefined): boolean =>
  ![...(conditions ?? [])].includes('require');

export const resolve: ResolveHookSync = (specifier, context, next) => {
  const { parentURL, conditions } = context;
  const path =
    isImport(conditions) && parentURL?.startsWith('file:') && locate(specifier, fileURLToPath(parentURL));
  return next(path ? pathToFileURL(path).href : specifier, context);
};

export const load: LoadHookSync = (url, context, next) => {
  if (!url.startsWith('file:') || !isImport(context.conditions)) return next(url, context);
  const path = fileURLToPath(url);
  imports.postMessage(path);
  const source = isInstalled(path) ? undefined : moduleSource(path, context.importAttributes.type === 'json');
  return source === undefined ? next(url, context) : { format: 'module', source, shortCircuit: true };
};

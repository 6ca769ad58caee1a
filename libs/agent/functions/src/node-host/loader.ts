import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import { BroadcastChannel, receiveMessageOnPort } from 'node:worker_threads';
import { IMPORTS_CHANNEL, part, pathOfPart } from './parts.js';

interface CommonJsModule {
  filename?: string | null;
  _compile(source: string, path: string): void;
}

interface AnyNode {
  registerHooks?: typeof Module.registerHooks;
  register: (hooks: URL) => void;
}

/** Node 20 has no public way to hook `require`. */
const CommonJs = Module as unknown as {
  _resolveFilename: (specifier: string, parent: CommonJsModule | undefined, ...rest: unknown[]) => string;
  _extensions: Record<string, (module: CommonJsModule, path: string) => void>;
};

/** Imports the owner's file, as TypeScript, an ES module or CommonJS. Tells of each file that it needs, now or later. */
export async function importFile(file: string, onImport: (path: string) => void): Promise<object> {
  const seen = new Set<string>();
  const report = (path: string): void => {
    const whole = path.replace(/(?<=\/node_modules)\/.*/s, '');
    if (path.startsWith('/') && !path.startsWith(__dirname) && !seen.has(whole)) onImport(whole);
    seen.add(whole);
  };
  const imports = new BroadcastChannel(IMPORTS_CHANNEL);
  imports.onmessage = ({ data }: { data: unknown }): void => report(String(data));
  imports.unref();
  const catchUp = (): void => {
    for (let next; (next = receiveMessageOnPort(imports as never));) report(String(next.message));
  };

  const hooks = part('hooks');
  const { registerHooks, register } = Module as AnyNode;
  if (registerHooks) registerHooks({ resolve: hooks.resolve, load: hooks.load });
  else register(pathToFileURL(pathOfPart('hooks')));

  const resolveFilename = CommonJs._resolveFilename;
  CommonJs._resolveFilename = (specifier, parent, ...rest): string => {
    const path =
      hooks.locate(specifier, parent?.filename ?? file) ??
      resolveFilename.call(Module, specifier, parent, ...rest);
    report(path);
    return path;
  };
  for (const ending of ['.ts', '.cts'])
    CommonJs._extensions[ending] = (module, path): void =>
      module._compile(hooks.compile(path, 'commonjs'), path);

  try {
    return (await import(pathToFileURL(file).href)) as object;
  } catch (error) {
    catchUp();
    // Node's own error for an ES module names no file or line. The compiler's does.
    if (error instanceof SyntaxError)
      for (const path of seen) if (/\.m?js$/.test(path)) hooks.compile(path, 'module');
    throw error;
  } finally {
    catchUp();
  }
}

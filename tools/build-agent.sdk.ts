// Builds what runs in the agent's children, and what the authors of tools import.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import ts from 'typescript';

const HOST = 'libs/agent/functions/src/node-host';
const TYPESCRIPT_SDK = 'libs/sdk/typescript/src';

/** A child takes little from the agent's libraries, and would otherwise load all that their entry points import. */
const dropUnusedModules: Plugin = {
  name: 'drop-unused-modules',
  setup(builder) {
    builder.onResolve({ filter: /^[.#]/ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      if (pluginData || importer.includes('/node_modules/')) return undefined;
      const resolved = await builder.resolve(path, { importer, resolveDir, kind, pluginData: true });
      return { path: resolved.path, errors: resolved.errors, sideEffects: false };
    });
  },
};

/** One file that an editor picks up from anywhere in the author's project. */
function declarations(root: string): string {
  const parts = ['arg.ts', 'tool.ts'].map((name) => {
    const source = readFileSync(join(root, TYPESCRIPT_SDK, name), 'utf8');
    return ts
      .transpileDeclaration(source, {})
      .outputText.replace(/^import .*\n|(?<=^|^export )declare /gm, '');
  });
  return `declare module 'gatehouse' {\n${parts.join('')}}\n`;
}

/** A stub may hold the overloads of `tool`, but not its implementation, which ends the file. */
function pythonStub(root: string): string {
  const source = readFileSync(join(root, 'libs/sdk/python/gatehouse/__init__.py'), 'utf8');
  return source.slice(0, source.lastIndexOf('\n\ndef tool('));
}

/** Gives the source files that went in. */
export async function buildSdk(root: string, output: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      gatehouse: `${TYPESCRIPT_SDK}/index.ts`,
      ...Object.fromEntries(['host', 'hooks', 'policy'].map((name) => [name, `${HOST}/${name}.ts`])),
    },
    outdir: join(output, 'node'),
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node20',
    conditions: ['gatehouse-source'],
    format: 'cjs',
    plugins: [dropUnusedModules],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  writeFileSync(join(output, 'gatehouse.d.ts'), declarations(root));
  writeFileSync(join(output, 'gatehouse.pyi'), pythonStub(root));
  cpSync(join(root, 'libs/sdk/python'), join(output, 'python'), {
    recursive: true,
    filter: (path) => !/(?:__pycache__|\.toml|\.json|\.ts)$/.test(path),
  });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

// Builds dist/agent: the agent, the npm package that holds it, and the installer of that package.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { create as createTar } from 'tar';
import { packPlugins } from './build-agent.plugins.ts';
import { buildSdk } from './build-agent.sdk.ts';

interface Manifest {
  name: string;
  version: string;
  license?: string;
}

const root = resolve(import.meta.dirname, '..');
const output = join(root, 'dist/agent');
const PROGRAM = 'gatehouse-agent.mjs';

const manifestIn = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;

/**
 * `require` loads a part of Node when it is needed, whereas `import` loads it at once along with all its lazy
 * exports, which costs megabytes. An `import()` is left as it is: as a part of its own it would lose its named exports.
 */
const requireBuiltins: Plugin = {
  name: 'require-builtins',
  setup(builder) {
    builder.onResolve({ filter: /^[a-z_:/0-9]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/** What a source imports with `import()` becomes a part of its own, which an agent loads only if it uses it. Gives the source files that went in. */
async function bundle(): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: { 'gatehouse-agent': 'apps/agent/src/main.ts' },
    outdir: output,
    outExtension: { '.js': '.mjs' },
    chunkNames: 'parts/[name]-[hash]',
    splitting: true,
    bundle: true,
    platform: 'node',
    target: 'node20',
    conditions: ['gatehouse-source'],
    format: 'esm',
    plugins: [requireBuiltins],
    banner: {
      js: [
        '#!/usr/bin/env node',
        "import { createRequire } from 'node:module';",
        'const require = createRequire(import.meta.url);',
      ].join('\n'),
    },
    // Optional native add-ons of ws and of the proxy client.
    external: ['kerberos', 'bufferutil', 'utf-8-validate'],
    define: { 'process.env.WS_NO_BUFFER_UTIL': 'true', 'process.env.WS_NO_UTF_8_VALIDATE': 'true' },
    minify: true,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

/** Puppeteer names its licence only in the heads of its files. TypeScript ships the same text. */
function unshippedLicenceOf(name: string): string {
  if (name !== 'puppeteer-core')
    throw new Error(`${name} is bundled into the agent, but has no licence file.`);
  return `Copyright 2017 Google Inc.\n\n${readFileSync(join(root, 'node_modules/typescript/LICENSE.txt'), 'utf8')}`;
}

function licencesOf(files: string[]): string {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders]
    .sort()
    .map((relative) => {
      const folder = resolve(root, relative);
      const { name, version, license = '' } = manifestIn(folder);
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      const text = file ? readFileSync(join(folder, file), 'utf8') : unshippedLicenceOf(name);
      return `${name} ${version} (${license})\n\n${text.trim()}\n`;
    })
    .join(`\n${'-'.repeat(80)}\n\n`);
}

/** The same sources give the same bytes, so replicas that were built apart agree on the checksum. */
async function pack(licences: string): Promise<Buffer> {
  const { version, license } = manifestIn(root);
  const manifest = {
    name: 'gatehouse-agent',
    version,
    description: "Offers this machine's tools to a Gatehouse server.",
    license,
    private: true,
    bin: { 'gatehouse-agent': PROGRAM },
    engines: { node: '>=20' },
  };
  const stage = mkdtempSync(join(tmpdir(), 'gatehouse-agent-'));
  try {
    cpSync(output, stage, { recursive: true });
    copyFileSync(join(root, 'LICENSE'), join(stage, 'LICENSE'));
    writeFileSync(join(stage, 'THIRD-PARTY-LICENSES'), licences);
    writeFileSync(join(stage, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    const files = readdirSync(stage, { recursive: true, encoding: 'utf8' })
      .filter((entry) => statSync(join(stage, entry)).isFile())
      .sort();
    for (const entry of files) chmodSync(join(stage, entry), entry === PROGRAM ? 0o755 : 0o644);
    const file = join(output, 'gatehouse-agent.tgz');
    await createTar(
      {
        file,
        cwd: stage,
        prefix: 'package',
        gzip: { level: 9 },
        portable: true,
        mtime: new Date('2000-01-01'),
      },
      files,
    );
    return readFileSync(file);
  } finally {
    rmSync(stage, { recursive: true });
  }
}

rmSync(output, { recursive: true, force: true });
mkdirSync(output, { recursive: true });
const bundled = [...(await bundle()), ...(await buildSdk(root, join(output, 'sdk')))];
packPlugins(root, join(output, PROGRAM), join(output, 'plugins'));
const checksum = createHash('sha256')
  .update(await pack(licencesOf(bundled)))
  .digest('hex');
const installer = readFileSync(join(root, 'apps/agent/install.sh'), 'utf8').replace(
  '@PACKAGE_SHA256@',
  checksum,
);
chmodSync(join(output, PROGRAM), 0o755);
writeFileSync(join(output, 'install.sh'), installer, { mode: 0o755 });

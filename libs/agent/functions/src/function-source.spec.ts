import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '#agent/access';
import { findProgram } from '#agent/processes';
import { until } from '#testing/harness';
import { Workshop } from './testing/workshop.js';

const IMPORT = "import { arg, tool } from 'gatehouse';\n";
const giving = (expression) => `tool({ description: 'Test.', run: async (_, context) => ${expression} })`;
const MARK = "require('node:fs').writeFileSync(process.env.HOME + '/ran', '');";

let shop;
afterEach(() => shop.close());

const settled = (count) =>
  until('all have loaded', () => shop.names.length + Object.keys(shop.skipped).length >= count);

// The agent runs on the machine's own Node, which may be older than the project's and hooks imports in another way.
const projectNode = process.execPath;
const machineNode =
  findProgram('node', { PATH: process.env.PATH.replace(/[^:]*node_modules[^:]*:/g, '') }) ?? projectNode;
afterEach(() => void (process.execPath = projectNode));

test.each([projectNode, machineNode])(
  'every way to write a module works on %s, and nothing else is run',
  async (node) => {
    process.execPath = node;
    shop = await new Workshop({
      'tools/typed.ts': `\uFEFFimport { tool, Context } from 'gatehouse';\r\nimport { a } from './lib/a.js';\r\nimport { b } from './lib';\r\nimport data from './data.json';\r\nimport pad from 'pad';\r\nenum E { One = 1 }\r\nexport const typed = ${giving('pad([a, b, data.c, E.One as number].join(""))')};`,
      'tools/lib/a.ts': "export const a: string = await Promise.resolve('a');",
      'tools/lib/index.ts': "import { ToolError } from 'gatehouse'; export const b = 'b';",
      'tools/data.json': '{ "c": "c" }',
      'tools/package.json': '{ "type": "commonjs" }',
      'tools/node_modules/pad/index.js':
        "module.exports = (text) => `<${text}>`; if (0) require('gatehouse').tool();",
      'tools/sub folder/by-default.mjs': `${IMPORT}export default ${giving('1')};`,
      'tools/old.js': `const script = \`\nimport os\`; const { tool } = require('gatehouse'); const { b } = require('./lib'); module.exports = { old: ${giving('b')} };`,
      'tools/old-typed.cts': `${IMPORT}export const oldTyped = ${giving('typeof __dirname')};`,
      'tools/many.js': `${IMPORT}export default ['x', 'y'].map((name) => tool({ name, description: name, run: () => name }));`,
      'tools/stray.js': `// import { tool } from 'gatehouse';\n${MARK}`,
      'tools/.hidden.js': `require('gatehouse').tool; ${MARK}`,
      'tools/env/pyvenv.cfg': '',
      'tools/env/inside.js': `require('gatehouse').tool; ${MARK}`,
      'tools/typed.test.js': `require('gatehouse').tool; ${MARK}`,
    }).open();
    await settled(7);
    expect(shop.skipped).toEqual({ 'tools/typed.test.js': expect.stringContaining('named like a test') });
    expect(shop.names).toEqual(['by-default', 'old', 'oldTyped', 'typed', 'x', 'y']);
    expect(await Promise.all(['typed', 'old', 'oldTyped'].map((name) => shop.text(name)))).toEqual([
      '<abc1>',
      'b',
      'string',
    ]);
    expect(existsSync(join(shop.home, 'ran'))).toBe(false);
  },
);

test('a file that does not load is skipped with its cause, and stops no other', async () => {
  shop = await new Workshop({
    'tools/a.ts': `${IMPORT}export const good = ${giving('1')};`,
    'tools/b.ts': `${IMPORT}export const good = ${giving('2')};`,
    'tools/exits.ts': `${IMPORT}console.error('no database'); process.exit(2);`,
    'tools/marks.ts': `${IMPORT}export const a = tool({ description: '', guards: { flie: 'paths' }, run() {} });`,
    'tools/nested.ts': `${IMPORT}arg.object({ file: arg.path() });`,
    'tools/syntax.ts': `${IMPORT}export const a = tool({ run( });`,
    'tools/typo.mjs': `${IMPORT}export const a = tool({ run( });`,
    'tools/unexported.ts': `${IMPORT}${giving('1')};`,
    'tools/unmet.ts': `${IMPORT}import 'not-installed';`,
  }).open();
  await settled(9);
  expect(shop.skipped).toEqual({
    good: expect.stringContaining('tools/a.ts and tools/b.ts both define it'),
    'tools/exits.ts': 'Its process ended with code 2:\nno database',
    'tools/marks.ts': 'a marks "flie", which is not one of its parameters.',
    'tools/nested.ts': expect.stringMatching(/must be an argument.*nested.ts:2/s),
    'tools/syntax.ts': expect.stringMatching(/syntax.ts.*\(2:\d+\)/),
    'tools/typo.mjs': expect.stringMatching(/typo.mjs.*\(2:\d+\)/),
    'tools/unexported.ts': expect.stringContaining('exports no tool'),
    'tools/unmet.ts': expect.stringContaining("Cannot find package 'not-installed'"),
  });
  expect(await shop.text('good')).toBe('1');
});

test('a file that never finishes loading is given up', async () => {
  shop = await new Workshop({ 'stuck.js': 'for (;;);' }).open({ label: 'stuck.js' }, { loadMs: 200 });
  expect(shop.skipped['stuck.js']).toContain('did not load within 0.2 s');
});

test('a file is tried again until what it needs is there, and no process stays until it is called', async () => {
  shop = await new Workshop({
    'tools/a.js': `${IMPORT}import fs from 'node:fs'; fs.readFileSync('needed'); fs.writeFileSync('pid', String(process.pid)); export const a = ${giving('1')};`,
  }).open();
  await until('it has failed', () => shop.skipped['tools/a.js']?.includes('ENOENT'));
  shop.save('tools/needed', '');
  await until('it has loaded', () => shop.names.length > 0);
  const pid = Number(readFileSync(join(shop.home, 'tools/pid'), 'utf8'));
  await until('its process is gone', () => !attempt(() => process.kill(pid, 0)));
});

test('saved changes take effect, while a call in flight finishes on the old code', async () => {
  const version = (
    name,
  ) => `${IMPORT}import { existsSync } from 'node:fs'; import { word } from '../shared/word';
    export const ${name} = ${giving('word')};
    export const slow = ${giving(`{ context.progress(0); while (!existsSync('gate')) await new Promise((go) => setTimeout(go, 10)); return '${name}'; }`)};`;
  shop = await new Workshop({ 'shared/word.ts': "export const word = 'one';" }).open();
  expect(shop.skipped.tools).toContain('There is no file or folder');

  shop.save('tools/a.ts', version('first'));
  await until('the file is found', () => shop.names.includes('first'));
  const inFlight = shop.start('slow');
  await inFlight.progress;

  shop.save('tools/a.ts', version('second'));
  await until('the edit shows', () => shop.names.includes('second'));
  shop.save('shared/word.ts', "export const word = 'two';");
  await until('the imported edit shows', async () => (await shop.text('second')) === 'two');
  expect(shop.machine.protection.keeps(join(shop.home, 'shared/word.ts'))).toBe(true);

  shop.save('shared/word.ts', 'export const = ;');
  await until('the mistake shows', () => shop.skipped['tools/a.ts']?.includes('word.ts'));
  expect(shop.names).toEqual([]);

  rmSync(join(shop.home, 'tools/a.ts'));
  await until('the file is dropped', () => !shop.skipped['tools/a.ts']);
  shop.save('tools/gate', '');
  expect(await inFlight.json).toContain('"first"');
});

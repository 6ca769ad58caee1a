import { chmodSync, cpSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create, list } from 'tar';
import { cleanUp, scratchFolder } from '#testing/harness';
import { filesIn, plugin, succeeds, writeFiles } from './support.js';

const CONFIG = `# Mine.\nplatform_url:   http://127.0.0.1:1\nagent_key: ak_${'0'.repeat(48)} # the key\n`;
const home = scratchFolder();
const config = join(home, '.gatehouse/agent.yaml');
const read = (path) => readFileSync(join(home, path));

function variant(name, change) {
  cpSync(join(home, 'hello'), join(home, name), { recursive: true });
  const manifest = join(home, name, 'plugin.yaml');
  writeFileSync(manifest, change(readFileSync(manifest, 'utf8')));
  return name;
}

beforeAll(async () => {
  writeFiles(home, { '.gatehouse/agent.yaml': CONFIG });
  await succeeds(home, 'init', 'hello');
  await succeeds(home, 'pack', 'hello');
});
afterAll(cleanUp);

it('starts no plugin over another', async () => {
  expect(await plugin(home, 'init', 'hello')).toEqual({
    code: 2,
    output: expect.stringContaining('exists already'),
  });
});

it('packs the same bytes elsewhere and later, with no secret', async () => {
  const folder = join(home, variant('copy', String));
  const secrets = ['.env', 'sub/.env.local', '.git/config', 'tls.key', 'id_rsa', 'local.json', 'notes.txt'];
  writeFiles(folder, Object.fromEntries(secrets.map((path) => [path, 'secret'])));
  writeFiles(folder, {
    '.gitignore': '\uFEFFlocal.json\r\nnode_modules\r\n*.d.ts',
    '.mstignore': 'notes.txt\n!*.d.ts',
  });
  utimesSync(join(folder, 'index.ts'), 1, 1);
  chmodSync(join(folder, 'index.ts'), 0o600);
  expect(await succeeds(home, 'pack', 'copy', '-o', 'copy/again.mst')).toContain('Left out: .env, .git/');
  expect(read('copy/again.mst')).toEqual(read('hello.mst'));

  writeFiles(folder, { 'node_modules/dep/index.js': '' });
  await succeeds(home, 'pack', 'copy', '-o', 'copy/again.mst');
  const paths = [];
  await list({ file: join(folder, 'again.mst'), onReadEntry: ({ path }) => paths.push(path) });
  expect(paths).toEqual(['gatehouse.d.ts', 'index.ts', 'node_modules/dep/index.js', 'plugin.yaml']);
});

it('packs no code that disagrees with its manifest', async () => {
  variant('wrong', (yaml) => `${yaml.replace('teams:', 'rooms:')}tools: [wave]\n`);
  const { code, output } = await plugin(home, 'pack', 'wrong', '-o', 'wrong.mst');
  expect(code).toBe(2);
  for (const problem of [
    'has the tool greet, which plugin.yaml does not list',
    'lists the tool wave, which the code does not have',
    'declares the dimension rooms, but no argument is marked with it',
    'greet marks "team" with the dimension teams, which plugin.yaml does not declare',
  ])
    expect(output).toContain(problem);
  expect(filesIn(home)).not.toHaveProperty(['wrong.mst']);
});

it('packs no link, and no code that needs a file that is left out', async () => {
  symlinkSync(config, join(home, variant('linked', String), 'data'));
  expect((await plugin(home, 'pack', 'linked')).output).toContain('"data" is a link');
  writeFiles(join(home, variant('needy', String)), {
    'index.ts': "import './secrets.json';",
    'secrets.json': '{}',
  });
  expect((await plugin(home, 'pack', 'needy')).output).toMatch(
    /index\.ts does not load.*Left out.*secrets\.json/s,
  );
});

it('installs, upgrades and removes, each safely twice, and keeps the rest of agent.yaml', async () => {
  await succeeds(home, 'install', 'hello.mst', '--set', 'greeting=Hi: #1');
  const installed = `${CONFIG}plugins:\n  - path: ./plugins/hello.mst\n    settings:\n      greeting: "Hi: #1"\n`;
  expect(readFileSync(config, 'utf8')).toBe(installed);
  expect(statSync(config).mode & 0o777).toBe(0o600);
  expect(await succeeds(home, 'install', 'hello.mst')).toBe('hello 0.1.0 is installed already.\n');

  await succeeds(
    home,
    'pack',
    variant('next', (yaml) => yaml.replace('0.1.0', '0.2.0')),
    '-o',
    'next.mst',
  );
  expect(await succeeds(home, 'install', 'next.mst')).toContain('hello 0.2.0 in place of 0.1.0');
  expect([readFileSync(config, 'utf8'), readFileSync(`${config}.bak`, 'utf8')]).toEqual([installed, CONFIG]);
  expect(JSON.parse(await succeeds(home, 'list', '--json'))).toMatchObject({
    items: [{ name: 'hello', version: '0.2.0', tools: ['greet'], dimensions: ['teams'], problem: null }],
    available: ['github'],
  });

  await succeeds(home, 'remove', 'Hello');
  expect(await succeeds(home, 'remove', 'hello')).toContain('is not installed');
  expect(readFileSync(config, 'utf8')).toBe(`${CONFIG}plugins:\n`);
  expect(Object.keys(filesIn(join(home, '.gatehouse'))).sort()).toEqual(['agent.yaml', 'agent.yaml.bak']);
});

it('changes nothing for a plugin that it refuses', async () => {
  const byHand = (file, folder, options = {}) =>
    create({ file: join(home, file), cwd: join(home, folder), gzip: true, ...options }, ['.']);
  writeFileSync(join(home, 'cut.mst'), read('hello.mst').subarray(0, -1));
  await byHand('escapes.mst', 'hello', { prefix: '../../..', preservePaths: true });
  await byHand(
    'lies.mst',
    variant('lies', (yaml) => `${yaml}tools: [wave]\n`),
  );
  const before = filesIn(home);
  await Promise.all(
    [
      [['cut.mst'], 'cut.mst is damaged'],
      [['escapes.mst'], "leaves the plugin's folder"],
      [['lies.mst'], 'has the tool greet, which plugin.yaml does not list'],
      [['hello'], 'is a folder'],
      [['gitlab'], 'a plugin that comes with the agent: github'],
      [['hello.mst', '--set', 'greting=Hi'], 'no setting "greting". It has: greeting'],
    ].map(async ([args, cause]) =>
      expect(await plugin(home, 'install', ...args)).toEqual({
        code: 2,
        output: expect.stringContaining(cause),
      }),
    ),
  );
  expect(filesIn(home)).toEqual(before);
});

import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, createBot, scratchFolder, startAgent, startServer, until } from '#testing/harness';
import { everythingKept, resourceOf, storeCredential, succeeds, textOf, writeFiles } from './support.js';

const TOKEN = 'a plain "token" of the wiki';
const home = scratchFolder();
const live = join(home, 'live.mst');
const unpacked = () => readdirSync(join(home, '.gatehouse/unpacked'));
let server, agent, resource, binding, bot;

function packVersion(version, dimension = 'spaces', credentials = 'token: The token') {
  writeFiles(join(home, `v${version}`), {
    'plugin.yaml': `
      name: wiki
      version: ${version}
      settings: { size: { type: number, default: 1 }, api_key: A key }
      credentials: { ${credentials} }
      dimensions: { ${dimension}: Spaces }`,
    'late.js': `export default 'v${version}';`,
    'index.ts': `
      import { existsSync, writeFileSync } from 'node:fs';
      import { setTimeout as sleep } from 'node:timers/promises';
      import { arg, tool, ToolError } from 'gatehouse';
      const parameters = { space: arg.dimension('${dimension}').optional(), how: arg.string().optional() };
      const define = (run) => tool({ description: 'A tool', parameters, run });
      export const version = define(() => 'v${version}');
      export const settings = define((_, context) => context.settings);
      export const forbidden = define(() => 'ran');
      export const slow = define(async () => {
        writeFileSync('${home}/started', '');
        while (!existsSync('${home}/go')) await sleep(10);
        return (await import('./late.js')).default;
      });
      export const careless = define(({ how }, { credentials: { token } }) => {
        console.error('the token is', token);
        if (how === 'refuse') throw new ToolError(token);
        if (how === 'throw') throw new Error('thrown ' + token);
        if (how === 'crash') process.exit(7);
        return { token };
      });`,
  });
  return succeeds(home, 'pack', `v${version}`, '-o', `v${version}.mst`);
}
const untilVersion = (version) =>
  until(
    `version ${version} answers`,
    async () => (await textOf(bot.call('version')).catch(String)) === version,
  );

beforeAll(async () => {
  [server] = await Promise.all([
    startServer(),
    packVersion(1),
    packVersion(2),
    packVersion(3, 'areas'),
    packVersion(4, 'spaces', 'token, password'),
  ]);
  for (const name of ['live', 'twin']) copyFileSync(join(home, 'v1.mst'), join(home, `${name}.mst`));
  writeFiles(home, { 'cut.mst': 'x', 'old/wiki.mst': 'x', '.gatehouse/unpacked/99999999-left/index.ts': '' });
  const plugins = [
    '~/old/wiki.mst',
    { path: '../live.mst', settings: { size: '${SIZE}', api_key: 'the key of the machine' } },
    '~/twin.mst',
    '~/cut.mst',
    '~/absent.mst',
    { path: 'github', settings: { api_url: '${UNSET}' } },
    { file: 'x.mst' },
  ];
  const policy = { tools: ['version', 'se*', 'slow', 'careless', '*_file'] };
  agent = await startAgent(server, { home, config: { plugins, policy }, env: { SIZE: '25' } });
  resource = await resourceOf(server, agent, 'wiki');
  const credentials = { token: await storeCredential(server, 'wiki', TOKEN) };
  binding = { resourceId: resource.id, spaces: ['eng-*'], credentials };
  bot = await createBot(server, [binding]);
});
afterAll(cleanUp);

it("gives typed settings, blanks a secret one, and keeps to the owner's policy", async () => {
  expect(JSON.parse(await textOf(bot.call('settings')))).toEqual({ size: 25, api_key: '[redacted]' });
  expect(await bot.toolNames()).toEqual(['careless', 'settings', 'slow', 'version']);
  await expect(bot.call('version', { space: 'hr' })).rejects.toMatchObject({ code: 'PERMISSION_DENIED' });
});

it.each([
  ['wiki (item 1)', 'wiki.mst is damaged'],
  ['wiki (item 3)', '~/twin.mst is a second plugin named wiki'],
  ['cut', 'cut.mst is damaged'],
  ['absent', 'absent.mst does not exist'],
  ['github', 'agent.yaml, line 1: setting api_url: the variable UNSET is not set'],
  ['item 7', 'a plugin is the path of a .mst file'],
])('shows why %s is down', async (name, cause) => {
  const { failure } = await resourceOf(server, agent, name, (found) => found.failure);
  expect(failure).toContain(cause);
});

it('lets no bot write an archive, the place of one, or the unpacked code', async () => {
  const writer = await createBot(server, [{ resourceId: agent.resource.id }]);
  for (const path of [live, '~/absent.mst', `~/.gatehouse/unpacked/${unpacked()[0]}/index.ts`])
    await expect(writer.call('write_file', { path, content: '' })).rejects.toThrow('is protected');
});

it('keeps a credential out of results, logs and files, however the code spills it', async () => {
  expect(await textOf(bot.call('careless'))).toContain('[redacted]');
  expect(await textOf(bot.call('careless', { how: 'refuse' }))).toBe('[redacted]');
  expect(await textOf(bot.call('careless', { how: 'throw' }))).not.toContain('thrown');
  await expect(bot.call('careless', { how: 'crash' })).rejects.toMatchObject({ code: 'OUTCOME_UNKNOWN' });
  await agent.prints(/thrown \[redacted\].*code 7/s);
  await untilVersion('v1');
  const kept = await everythingKept(server, agent);
  expect(kept).toContain('"careless"');
  expect(kept).not.toContain('a plain');
});

it('takes a replaced file, and lets a call in flight finish on the old code', async () => {
  const before = unpacked();
  const slow = bot.call('slow');
  await until('the call runs', () => existsSync(join(home, 'started')));
  copyFileSync(join(home, 'v2.mst'), live);
  await untilVersion('v2');
  writeFileSync(join(home, 'go'), '');
  expect(await textOf(slow)).toBe('v1');
  await until('the old code is gone', () => unpacked().length === before.length);
});

it('keeps running when the new file is damaged', async () => {
  writeFileSync(live, readFileSync(live).subarray(0, 200));
  const { skippedTools } = await resourceOf(server, agent, 'wiki', (found) => found.skippedTools.length);
  expect(skippedTools[0].reason).toMatch(/live\.mst is damaged.*Version 2 keeps running/s);
  expect(await textOf(bot.call('version'))).toBe('v2');
});

it('lifts no limit when an upgrade drops its dimension', async () => {
  copyFileSync(join(home, 'v3.mst'), live);
  await resourceOf(server, agent, 'wiki', ({ dimensions }) => dimensions.includes('areas'));
  await expect(bot.call('version', { space: 'hr' })).rejects.toMatchObject({ code: 'TOOL_NOT_FOUND' });
});

it('refuses a call without a credential that an upgrade requires', async () => {
  copyFileSync(join(home, 'v4.mst'), live);
  await resourceOf(server, agent, 'wiki', ({ credentials }) => credentials.length === 2);
  await expect(bot.call('version')).rejects.toMatchObject({
    code: 'PERMISSION_DENIED',
    message: expect.stringContaining('needs the credential "password"'),
  });
});

it('stops when its file is deleted, and starts when it is back', async () => {
  rmSync(live);
  const { failure } = await resourceOf(server, agent, 'wiki', (found) => found.failure);
  expect(failure).toContain('live.mst does not exist');
  copyFileSync(join(home, 'v1.mst'), live);
  await untilVersion('v1');
});

it("leaves no unpacked code behind, its own or a killed agent's", async () => {
  await agent.stop();
  expect(unpacked()).toEqual([]);
});

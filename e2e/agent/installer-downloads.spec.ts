import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, scratchFolder, startServer } from '#testing/harness';

afterAll(cleanUp);

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

test('the server keeps its own agent package, serves earlier ones, and says which it holds', async () => {
  const dataDir = scratchFolder();
  const stored = (name) => join(dataDir, 'agent-packages', name);
  mkdirSync(stored(''));
  for (const name of ['0.0.9.tgz', '0.0.10.tgz', "0.0.1'x.tgz", 'notes.txt'])
    writeFileSync(stored(name), name);
  const server = await startServer({ dataDir });
  const get = (path) => fetch(`${server.url}/api/public/agent/${path}`);

  const { version } = await server.admin.call('status');
  const current = sha256(await (await get('gatehouse-agent.tgz')).bytes());
  expect(sha256(readFileSync(stored(`${version}.tgz`)))).toBe(current);
  const { items } = await server.admin.call('agentVersions');
  expect(items).toEqual([
    { version, sha256: current, current: true },
    { version: '0.0.10', sha256: sha256('0.0.10.tgz'), current: false },
    { version: '0.0.9', sha256: sha256('0.0.9.tgz'), current: false },
  ]);
  expect(await (await get('install.sh')).text()).toContain(
    `HELD_PACKAGES='${items.map((item) => `${item.version}=${item.sha256}`).join(' ')}'`,
  );
  expect(await (await get('gatehouse-agent.tgz?version=0.0.9')).text()).toBe('0.0.9.tgz');
  for (const unknown of ['9.9.9', '../agent-packages/0.0.9'])
    expect(await (await get(`gatehouse-agent.tgz?version=${unknown}`)).json()).toMatchObject({
      code: 'NOT_FOUND',
      message: expect.stringContaining(`It holds ${version}, 0.0.10, 0.0.9.`),
    });
});

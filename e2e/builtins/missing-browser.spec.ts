import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, createBot, scratchFolder, startAgent, startServer, until } from '#testing/harness';
import { startSite } from './sites.js';

let server;
beforeAll(async () => void (server = await startServer()));
afterAll(cleanUp);

const resourceOf = (agent) => server.admin.call('getResource', { params: { id: agent.resource.id } });

it('shows why there are no browser tools, and keeps the others', async () => {
  const agent = await startAgent(server, {
    config: { builtins: { browser: true }, browser: { path: './absent' } },
  });
  expect(JSON.stringify(await resourceOf(agent))).toContain(
    `There is no program ${agent.home}/.gatehouse/absent`,
  );
  const bot = await createBot(server, [{ resourceId: agent.resource.id, hosts: ['example.com'] }]);
  expect(await bot.toolNames()).toContain('read_file');
  expect(await bot.toolNames()).not.toContain('browser_open');
});

it('withdraws the tools of a browser that does not start', async () => {
  const [path, temporary] = [join(scratchFolder(), 'chromium'), scratchFolder()];
  writeFileSync(path, '#!/bin/sh\necho "FATAL: No usable sandbox!" >&2; exit 1', { mode: 0o755 });
  const agent = await startAgent(server, {
    config: { builtins: { browser: true }, browser: { path } },
    env: { TMPDIR: temporary },
  });
  const bot = await createBot(server, [{ resourceId: agent.resource.id }]);
  await expect(bot.call('browser_open', { url: (await startSite()).url })).rejects.toMatchObject({
    code: 'AGENT_NOT_CONNECTED',
    message: expect.stringMatching(/No usable sandbox.*user namespaces/s),
  });
  await until('the tools are gone', async () => !(await bot.toolNames()).includes('browser_open'));
  expect(JSON.stringify(await resourceOf(agent))).toContain('No usable sandbox');
  expect(readdirSync(temporary)).toEqual([]);
});

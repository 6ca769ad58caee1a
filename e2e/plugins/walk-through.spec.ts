import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, createBot, PROJECT_ROOT, startAgent, startServer } from '#testing/harness';
import { resourceOf, storeCredential, succeeds, textOf, writeFiles } from './support.js';

afterAll(cleanUp);

it('does what "Write a plugin" in docs/plugins.md says', async () => {
  const page = readFileSync(join(PROJECT_ROOT, 'docs/plugins.md'), 'utf8');
  const [init, manifest, code, install, binding, remove] = [
    .../## Write a plugin(.*?)\n## /s.exec(page)[1].matchAll(/```\w+\n(.*?)```/gs),
  ].map(([, block]) => block);
  const server = await startServer();
  const agent = await startAgent(server);
  const run = async (block) => {
    let output;
    for (const line of block.trim().split('\n'))
      output = await succeeds(agent.home, ...line.replace('gatehouse-agent plugin ', '').split(' '));
    return output;
  };

  await run(init);
  writeFiles(agent.home, { 'notes/plugin.yaml': manifest, 'notes/index.ts': code });
  expect(await run(install)).toMatch(/^notes 1\.0\.0\n.*tools: sign_note/s);

  const resource = await resourceOf(server, agent, 'notes');
  const credential = await storeCredential(server, 'notes', 'the signing key');
  const bot = await createBot(server, [
    JSON.parse(binding.replace('RESOURCE_ID', resource.id).replace('CREDENTIAL_ID', credential)),
  ]);
  const note = '[team-a] Hi -- Ops';
  expect(JSON.parse(await textOf(bot.call('sign_note', { board: 'team-a', text: 'Hi' })))).toEqual({
    note,
    mac: createHmac('sha256', 'the signing key').update(note).digest('hex'),
  });
  await expect(bot.call('sign_note', { board: 'payroll', text: 'Hi' })).rejects.toMatchObject({
    code: 'PERMISSION_DENIED',
  });

  await run(remove);
  await resourceOf(server, agent, 'notes', ({ status }) => status === 'disconnected');
});

import { createBot, startServer, type TestServer } from '#testing/harness';
import { scriptedAgent, tool } from '../server/support.js';
import { checkLooks, HOSTILE, signIn, useBrowser } from './support.js';

useBrowser();

const TOOLS = [tool('list_issues', {}, { guards: [{ argument: 'repo', dimension: 'repos' }] })];
const OFFER = {
  type: 'plugin',
  label: 'Plugin: tracker',
  dimensions: ['repos'],
  hints: [
    {
      dimension: 'repos',
      description: 'The repositories that it may use, as owner/name.',
      example: 'acme/*',
    },
  ],
  credentials: [{ name: 'token', description: 'An access token that may read issues.', required: true }],
};

let server: TestServer;
let agent, page;
beforeAll(async () => {
  server = await startServer();
  agent = await scriptedAgent(server, TOOLS, 'build-server');
  await agent.register(TOOLS, OFFER);
});

const click = (name, role = 'button') => page.getByRole(role, { name, exact: true }).click();

test("a binding gets a new credential and a limit on the source's own dimension", async () => {
  const bot = await createBot(server, [], 'triager');
  const sent = async () => (
    await bot.call('build_server_list_issues', { repo: 'acme/a' }),
    agent.calls.at(-1)
  );
  page = await signIn(server, 'admin', `bots/${bot.id}/resources?resource=${agent.resource.id}`);
  await page.getByRole('checkbox', { name: 'list_issues' }).check();
  await page.getByText('Nothing limits which repos').waitFor();
  await click('Save binding');
  await page.getByText('Choose a credential, or add a new one.').waitFor();

  await click('New credential for token');
  await page.getByLabel('Name', { exact: true }).fill('tracker-ci');
  await page.getByLabel('Value').fill('first\nvalue');
  await checkLooks(page, 'credential-dialog');
  await click('Store credential');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByRole('radiogroup', { name: 'Limit on repos' }).getByText('Only these').click();
  await page.getByLabel('Allowed repos').fill('acme/*');
  await page.getByText(OFFER.hints[0].description).waitFor();
  await page.getByText('Nothing limits which repos').waitFor({ state: 'detached' });
  expect(await page.getByRole('combobox', { name: 'token' }).locator(':checked').innerText()).toBe(
    'tracker-ci',
  );
  await page.setViewportSize({ width: 1280, height: 1050 });
  await checkLooks(page, 'binding-credentials');
  await click('Save binding');
  await page.getByRole('heading', { name: 'Bindings' }).waitFor();
  expect(await sent()).toMatchObject({
    credentialsJson: '{"token":"first\\nvalue"}',
    limitsJson: expect.stringContaining('"repos":["acme/*"]'),
  });

  await click('Credentials', 'link');
  await page.getByRole('row', { name: /tracker-ci.*triager.*Plugin: tracker/ }).waitFor();
  await checkLooks(page, 'credentials');
  await click('Actions for tracker-ci');
  expect(await page.getByRole('menuitem', { name: 'Delete (in use)' }).isDisabled()).toBe(true);
  await click('Replace value', 'menuitem');
  await page.getByRole('textbox', { name: 'Value' }).fill('second-value');
  await click('Replace value');
  await page.getByText('tracker-ci has its new value.').waitFor();
  expect((await sent()).credentialsJson).toBe('{"token":"second-value"}');

  await server.admin.call('deleteBot', { params: bot });
  await page.getByText('No binding', { exact: true }).waitFor();
  await click('Actions for tracker-ci');
  await click('Delete', 'menuitem');
  await click('Delete credential');
  await page.getByText('No credentials yet').waitFor();
}, 180_000);

test("a source's failure shows as text, live, wherever its resource does", async () => {
  page = await signIn(server, 'operator', 'resources');
  await page.getByRole('row', { name: /tracker.*Connected/ }).waitFor();
  await agent.register([], {
    ...OFFER,
    failure: `It exited with code 1. Its last output:\n  Error: ${HOSTILE}\n  at ${'w'.repeat(200)}`,
  });
  await page.getByRole('row', { name: /tracker.*exited with code 1.*Failed/ }).waitFor();
  await checkLooks(page, 'resources-failed');
  await click('[build-server] Plugin: tracker', 'link');
  await page.getByRole('status').getByText(HOSTILE).waitFor();
  await checkLooks(page, 'resource-failed');
  await click('agent:build-server', 'link');
  await page.getByRole('row', { name: /tracker.*exited with code 1.*Failed/ }).waitFor();
  await agent.register(TOOLS, OFFER);
  await page.getByRole('row', { name: /tracker.*Connected/ }).waitFor();
}, 120_000);

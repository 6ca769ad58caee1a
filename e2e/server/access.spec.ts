import { ROUTES } from '#common/contracts';
import { cleanUp, createBot, startServer } from '#testing/harness';
import { addMember, addWorkspace, auditOf, http, PASSWORD, scriptedPair } from './support.js';

const ANYONE = ['admin', 'operator', 'auditor', 'bot', 'agent', 'nobody'];
const MEMBERS = ['admin', 'operator', 'auditor'];

/** Written apart from `ROUTES`, so that a slip there shows here. */
const ADMITTED = [
  [
    ANYONE,
    'health ready status openApi agentInstaller agentPackage agentVersions serverCertificate signIn signInForToken inspectLink redeemLink',
  ],
  [['bot'], 'listTools callTool mcp mcpStream mcpEndSession'],
  [MEMBERS, 'signOut whoAmI changePassword listTokens createToken revokeToken listMembers listInvitations'],
  [MEMBERS, 'listAgents getAgent listResources getResource listBots getBot listBotTools'],
  [MEMBERS, 'listBindings listAllBindings getBinding events summary overview'],
  [MEMBERS, 'listAudit getAuditItem getCheckpoint verifyAudit verifyAuditWithProgress'],
  [MEMBERS, 'listCredentials getCredential'],
  [['admin'], 'createCredential replaceCredential deleteCredential rotateCredentialKey'],
  [['admin', 'operator'], 'enableAgent enableBot'],
  [['admin', 'auditor'], 'exportAudit'],
  [['admin'], 'createWorkspace changeRole removeMember invite revokeInvitation'],
  [
    ['admin'],
    'createAgent regenerateAgentKey deleteAgent deleteResource createBot regenerateBotKey deleteBot',
  ],
  [['admin'], 'createBinding changeBinding deleteBinding previewBinding tryTool'],
].flatMap(([who, names]) => names.split(' ').map((name) => [name, who]));

const NO_SUCH_ID = '01890000-0000-7000-8000-000000000000';

let server, tokens, other, mine, agent, bot;

beforeAll(async () => {
  server = await startServer();
  ({ agent, bot } = await scriptedPair(server));
  tokens = { bot: bot.key, agent: agent.key, nobody: undefined };
  for (const role of MEMBERS) tokens[role] = (await addMember(server, role)).token;
  other = await addWorkspace(server);
  mine = {
    agents: agent.id,
    resources: agent.resource.id,
    bots: bot.id,
    credentials: (await server.admin.call('createCredential', { body: { name: 'c', value: PASSWORD } })).id,
    bindings: bot.bindings[0].id,
    audit: (await bot.call('echo')).callId,
    members: (await server.admin.call('listMembers')).items[1].id,
    tokens: (await server.admin.call('listTokens')).items[0].id,
    invitations: (await server.admin.call('invite', { body: { email: 'new@example.com', role: 'admin' } }))
      .id,
  };
});
afterAll(cleanUp);

/** Only the status, since some routes never end. */
async function statusOf(name, token, path, body?) {
  const { method } = ROUTES[name];
  const headers = { ...(token && { authorization: `Bearer ${token}` }), 'content-type': 'application/json' };
  const response = await fetch(server.url + path, {
    method,
    headers,
    body: method === 'GET' ? undefined : JSON.stringify(body ?? {}),
  });
  await response.body?.cancel();
  return response.status;
}

test('the table above names every route, and the server describes the same ones', async () => {
  expect(ADMITTED.map(([name]) => name).sort()).toEqual(Object.keys(ROUTES).sort());
  const { json } = await http(server, 'GET', '/api/public/openapi.json');
  const described = Object.values(json.paths).flatMap((path) =>
    Object.values(path).map((operation) => operation.operationId),
  );
  expect(described.sort()).toEqual(Object.keys(ROUTES).sort());
});

test.each(ADMITTED)('%s admits only %j', async (name, admitted) => {
  const path = ROUTES[name].path.replace(/:\w+/g, NO_SUCH_ID);
  for (const who of ANYONE) {
    let token = tokens[who];
    // Signing out spends the token.
    if (name === 'signOut' && MEMBERS.includes(who)) {
      token = (await http(server, 'POST', '/api/tokens', { token, body: { name: 'spare' } })).json.token;
    }
    const status = await statusOf(name, token, path);
    const isMemberOnAdminApi = MEMBERS.includes(who) && admitted[0] !== 'bot';
    const expected = admitted.includes(who) ? 'admitted' : isMemberOnAdminApi ? 403 : 401;
    expect([who, status === 401 || status === 403 || status >= 500 ? status : 'admitted']).toEqual([
      who,
      expected,
    ]);
  }
});

const withIds = Object.keys(ROUTES).filter((name) => ROUTES[name].path.includes(':id'));

test.each(withIds)("%s does not find another workspace's thing", async (name) => {
  const { path, method } = ROUTES[name];
  const bodies = {
    enableAgent: { enabled: false },
    enableBot: { enabled: false },
    changeRole: { role: 'admin' },
    createBinding: { resourceId: mine.resources },
    previewBinding: { resourceId: mine.resources },
    changeBinding: { version: 1 },
    replaceCredential: { value: PASSWORD },
    tryTool: { tool: 'echo' },
  };
  const url = path.replace(':id', mine[path.split('/')[2]]).replace(':bindingId', mine.bindings);
  const { json } = await http(server, method, url, { token: other.token, body: bodies[name] });
  expect(json).toMatchObject({ code: 'NOT_FOUND', message: expect.stringContaining('in this workspace') });
});

const readings = ADMITTED.filter(([name, who]) => who[0] === 'admin' && who !== ANYONE && name !== 'events')
  .map(([name]) => name)
  .filter((name) => ROUTES[name].method === 'GET' && !withIds.includes(name));

test.each(readings)('%s shows nothing of another workspace', async (name) => {
  const { status, text } = await http(server, 'GET', ROUTES[name].path, { token: other.token });
  expect(status).toBe(200);
  for (const id of Object.values(mine)) expect(text).not.toContain(id);
});

test("a bot cannot be bound to another workspace's resource, nor edit its binding by way of its own bot", async () => {
  const theirs = await createBot(other);
  const params = { id: theirs.id, bindingId: mine.bindings };
  await expect(
    other.admin.call('createBinding', { params, body: { resourceId: mine.resources } }),
  ).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(other.admin.call('deleteBinding', { params })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(theirs.call('echo')).rejects.toMatchObject({ code: 'TOOL_NOT_FOUND' });
  expect(await other.admin.call('summary')).toMatchObject({
    agents: 0,
    agentsOnline: 0,
    resources: 0,
    bindings: 0,
    hasSuccessfulCall: false,
  });
  expect((await bot.call('echo')).isError).toBeUndefined();
});

test('a cookie opens only the workspaces of its account', async () => {
  const signIn = await http(server, 'POST', '/api/auth/sign-in', {
    body: { email: other.email, password: PASSWORD },
  });
  const cookie = signIn.headers.get('set-cookie').split(';')[0];
  const { workspace } = await server.admin.call('whoAmI');
  expect(
    (await http(server, 'GET', '/api/agents', { headers: { cookie, 'x-gatehouse-workspace': workspace.id } }))
      .status,
  ).toBe(403);
  expect(
    (await http(server, 'GET', `/api/audit/export?workspace=${workspace.id}`, { headers: { cookie } }))
      .status,
  ).toBe(403);
  expect(
    (await http(server, 'GET', `/api/audit/export?workspace=${other.workspace.id}`, { headers: { cookie } }))
      .status,
  ).toBe(200);
});

test('refusals are recorded', async () => {
  const refusals = await auditOf(server, { action: 'access.refuse', limit: 1000 });
  expect(refusals).toContainEqual(
    expect.objectContaining({
      outcome: 'denied',
      actor: expect.objectContaining({ name: 'auditor@example.com' }),
      target: { id: null, name: 'PATCH /api/agents/:id' },
    }),
  );
  // Strangers knocked well over a hundred times.
  const strangers = refusals.filter(({ actor }) => actor.type === 'anonymous');
  expect(strangers.length).toBeGreaterThanOrEqual(20);
  expect(strangers.length).toBeLessThanOrEqual(60);
});

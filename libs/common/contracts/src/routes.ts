import type { Access } from './access.js';
import type { ApiShapes } from './shapes.js';

export interface RouteSpec<Path extends string = string> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: Path;
  access: Access;
  summary: string;
  /** Of a successful answer: 200 by default. */
  status?: 201 | 204;
  /** The media type of an answer that `ApiShapes` does not describe. */
  produces?: string;
}

function route<Path extends string>(
  method: RouteSpec['method'],
  path: Path,
  access: Access,
  summary: string,
  answer: Pick<RouteSpec, 'status' | 'produces'> = {},
): RouteSpec<Path> {
  return { method, path, access, summary, ...answer };
}

const CREATED = { status: 201 } as const;
const EMPTY = { status: 204 } as const;

/** Every HTTP route, with who may call it. The server refuses to start with a route that is not declared here. */
export const ROUTES = {
  health: route('GET', '/healthz', 'public', 'Answers while the process runs'),
  ready: route('GET', '/readyz', 'public', 'Answers while the database does too'),
  status: route(
    'GET',
    '/api/public/status',
    'public',
    "The server's version, and whether it has an admin yet",
  ),
  openApi: route('GET', '/api/public/openapi.json', 'public', 'This API, described in OpenAPI', {
    produces: 'application/json',
  }),
  agentInstaller: route(
    'GET',
    '/api/public/agent/install.sh',
    'public',
    'The script that installs an agent',
    { produces: 'text/x-shellscript' },
  ),
  agentPackage: route(
    'GET',
    '/api/public/agent/gatehouse-agent.tgz',
    'public',
    'The agent, as an npm package',
    { produces: 'application/gzip' },
  ),
  agentVersions: route(
    'GET',
    '/api/public/agent/versions',
    'public',
    'The agent packages that the server holds',
  ),
  serverCertificate: route(
    'GET',
    '/api/public/certificate.pem',
    'public',
    "The server's TLS certificate, for clients to trust",
    { produces: 'application/x-pem-file' },
  ),

  signIn: route('POST', '/api/auth/sign-in', 'public', 'Sign in with a password, for a cookie'),
  signInForToken: route(
    'POST',
    '/api/auth/token',
    'public',
    'Sign in with a password, for an API token',
    CREATED,
  ),
  signOut: route(
    'POST',
    '/api/auth/sign-out',
    'view',
    'End the sign-in, or revoke the API token, that makes this request',
    EMPTY,
  ),
  inspectLink: route('POST', '/api/auth/link', 'public', 'What a one-time link is for'),
  redeemLink: route(
    'POST',
    '/api/auth/redeem',
    'public',
    'Use a setup, invitation or reset link, and sign in',
  ),
  whoAmI: route('GET', '/api/auth/me', 'view', 'The caller and their workspaces'),
  changePassword: route(
    'POST',
    '/api/auth/password',
    'view',
    "Change one's password, which ends one's other sign-ins",
    EMPTY,
  ),

  createWorkspace: route(
    'POST',
    '/api/workspaces',
    'manage',
    'Create a workspace, with the caller as its admin',
    CREATED,
  ),
  listMembers: route('GET', '/api/members', 'view', 'List members'),
  changeRole: route('PATCH', '/api/members/:id', 'manage', "Change a member's role"),
  removeMember: route(
    'DELETE',
    '/api/members/:id',
    'manage',
    'Remove a member, with their API tokens',
    EMPTY,
  ),
  listInvitations: route('GET', '/api/invitations', 'view', 'List open invitations'),
  invite: route('POST', '/api/invitations', 'manage', 'Invite someone, by a one-time link', CREATED),
  revokeInvitation: route('DELETE', '/api/invitations/:id', 'manage', 'Withdraw an invitation', EMPTY),
  listTokens: route('GET', '/api/tokens', 'view', "List one's own API tokens; an admin sees everyone's"),
  createToken: route('POST', '/api/tokens', 'view', 'Create an API token that acts as the caller', CREATED),
  revokeToken: route(
    'DELETE',
    '/api/tokens/:id',
    'view',
    "Revoke one's own API token; an admin may revoke anyone's",
    EMPTY,
  ),

  listAgents: route('GET', '/api/agents', 'view', 'List agents'),
  createAgent: route('POST', '/api/agents', 'manage', 'Create an agent and its key', CREATED),
  getAgent: route('GET', '/api/agents/:id', 'view', 'Show an agent'),
  enableAgent: route('PATCH', '/api/agents/:id', 'operate', 'Enable or disable an agent'),
  regenerateAgentKey: route('POST', '/api/agents/:id/regenerate-key', 'manage', "Replace an agent's key"),
  deleteAgent: route(
    'DELETE',
    '/api/agents/:id',
    'manage',
    'Delete an agent; its resources and bindings remain',
    EMPTY,
  ),

  listResources: route('GET', '/api/resources', 'view', 'List resources'),
  getResource: route('GET', '/api/resources/:id', 'view', 'Show a resource with its tools'),
  deleteResource: route(
    'DELETE',
    '/api/resources/:id',
    'manage',
    'Delete a disconnected resource and its bindings',
    EMPTY,
  ),

  listCredentials: route('GET', '/api/credentials', 'view', 'List credentials, without their values'),
  createCredential: route('POST', '/api/credentials', 'manage', 'Store a credential', CREATED),
  getCredential: route('GET', '/api/credentials/:id', 'view', 'Show a credential, without its value'),
  replaceCredential: route('PUT', '/api/credentials/:id', 'manage', "Replace a credential's value"),
  deleteCredential: route(
    'DELETE',
    '/api/credentials/:id',
    'manage',
    'Delete a credential that no binding uses',
    EMPTY,
  ),
  rotateCredentialKey: route(
    'POST',
    '/api/credentials/rotate-key',
    'manage',
    "Encrypt every workspace's credentials with a new key. For admins of the default workspace",
  ),

  listBots: route('GET', '/api/bots', 'view', 'List bots'),
  createBot: route('POST', '/api/bots', 'manage', 'Create a bot and its key', CREATED),
  getBot: route('GET', '/api/bots/:id', 'view', 'Show a bot'),
  enableBot: route('PATCH', '/api/bots/:id', 'operate', 'Enable or disable a bot'),
  regenerateBotKey: route('POST', '/api/bots/:id/regenerate-key', 'manage', "Replace a bot's key"),
  deleteBot: route('DELETE', '/api/bots/:id', 'manage', 'Delete a bot and its bindings', EMPTY),

  listBindings: route('GET', '/api/bots/:id/bindings', 'view', "List a bot's bindings"),
  createBinding: route(
    'POST',
    '/api/bots/:id/bindings',
    'manage',
    'Bind a resource to a bot, within limits',
    CREATED,
  ),
  changeBinding: route('PUT', '/api/bots/:id/bindings/:bindingId', 'manage', "Replace a binding's limits"),
  deleteBinding: route('DELETE', '/api/bots/:id/bindings/:bindingId', 'manage', 'Delete a binding', EMPTY),
  previewBinding: route(
    'POST',
    '/api/bots/:id/bindings/preview',
    'manage',
    'What an unsaved binding would allow',
  ),
  listAllBindings: route('GET', '/api/bindings', 'view', 'List the bindings of every bot'),
  getBinding: route('GET', '/api/bindings/:id', 'view', 'Show a binding'),
  listBotTools: route('GET', '/api/bots/:id/tools', 'view', 'The tools that a bot may call now'),
  tryTool: route('POST', '/api/bots/:id/call', 'manage', 'Call a tool as a bot. Hanging up cancels it'),

  events: route('GET', '/api/events', 'view', 'A stream that says what has changed', {
    produces: 'text/event-stream',
  }),
  summary: route('GET', '/api/summary', 'view', 'Count what the workspace has'),
  overview: route('GET', '/api/overview', 'view', 'Calls, outcomes and latency over time'),

  listAudit: route('GET', '/api/audit', 'view', 'List calls and other events'),
  exportAudit: route('GET', '/api/audit/export', 'readPayloads', 'Export the log, oldest first', {
    produces: 'application/x-ndjson',
  }),
  getCheckpoint: route(
    'GET',
    '/api/audit/checkpoint',
    'view',
    'A signed checkpoint of the log, to keep elsewhere',
  ),
  verifyAudit: route(
    'POST',
    '/api/audit/verify',
    'view',
    'Check the log against its hash chains and checkpoints',
  ),
  verifyAuditWithProgress: route(
    'POST',
    '/api/audit/verify/stream',
    'view',
    'The same check, with its progress',
    { produces: 'application/x-ndjson' },
  ),
  getAuditItem: route('GET', '/api/audit/:id', 'view', 'Show one call or event'),

  listTools: route('GET', '/v1/tools', 'bot', 'The tools that this bot may call now'),
  callTool: route('POST', '/v1/tools/:name/call', 'bot', 'Call a tool'),
  mcp: route('POST', '/mcp', 'bot', 'MCP over Streamable HTTP'),
  mcpStream: route('GET', '/mcp', 'bot', "A 2025 MCP client's stream of notifications", {
    produces: 'text/event-stream',
  }),
  mcpEndSession: route('DELETE', '/mcp', 'bot', "End a 2025 MCP client's session", EMPTY),
} satisfies Record<keyof ApiShapes, RouteSpec>;

export type RouteName = keyof typeof ROUTES;

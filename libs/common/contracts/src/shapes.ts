import type {
  Agent,
  AgentKey,
  AgentQuery,
  EnabledChange,
  Named,
  Resource,
  ResourceDetail,
  ResourceQuery,
} from './agents.js';
import type {
  AuditExportQuery,
  AuditItem,
  AuditQuery,
  Checkpoint,
  VerifyReport,
  VerifyRequest,
} from './audit.js';
import type {
  Binding,
  BindingChange,
  BindingDraft,
  BindingPreview,
  BindingQuery,
  BindingRequest,
  Bot,
  BotKey,
  ToolCallRequest,
} from './bots.js';
import type { Credential, CredentialRequest, CredentialValue, KeyRotation } from './credentials.js';
import type { AgentPackageQuery, AgentVersion } from './downloads.js';
import type * as identity from './identity.js';
import type { Overview, OverviewQuery, Summary } from './monitoring.js';
import type { Page, PageQuery, SearchQuery } from './paging.js';
import type { CallRequest, CallResult, ToolDefinition } from './tools.js';

/**
 * What each route in `ROUTES` takes and gives as JSON. The API client's types and the OpenAPI description both come
 * from here. A route with no `response` answers 204, or with the media type that `ROUTES` names.
 */
export interface ApiShapes {
  health: { response: { status: 'ok' } };
  ready: { response: { status: 'ok' } };
  status: { response: identity.ServerStatus };
  openApi: object;
  agentInstaller: object;
  agentPackage: { query: AgentPackageQuery };
  agentVersions: { response: Page<AgentVersion> };
  serverCertificate: object;

  signIn: { body: identity.SignInRequest; response: identity.Identity };
  signInForToken: { body: identity.TokenSignInRequest; response: identity.NewApiToken };
  signOut: object;
  inspectLink: { body: identity.LinkRequest; response: identity.LinkInfo };
  redeemLink: { body: identity.RedeemRequest; response: identity.Identity };
  whoAmI: { response: identity.Identity };
  changePassword: { body: identity.PasswordChange };

  createWorkspace: { body: identity.WorkspaceRequest; response: identity.NewWorkspace };
  listMembers: { query: PageQuery; response: Page<identity.Member> };
  changeRole: { body: identity.RoleChange; response: identity.Member };
  removeMember: object;
  listInvitations: { query: PageQuery; response: Page<identity.Invitation> };
  invite: { body: identity.InvitationRequest; response: identity.NewInvitation };
  revokeInvitation: object;
  listTokens: { query: PageQuery; response: Page<identity.ApiToken> };
  createToken: { body: identity.TokenRequest; response: identity.NewApiToken };
  revokeToken: object;

  listAgents: { query: AgentQuery; response: Page<Agent> };
  createAgent: { body: Named; response: AgentKey };
  getAgent: { response: Agent };
  enableAgent: { body: EnabledChange; response: Agent };
  regenerateAgentKey: { response: AgentKey };
  deleteAgent: object;

  listResources: { query: ResourceQuery; response: Page<Resource> };
  getResource: { response: ResourceDetail };
  deleteResource: object;

  listCredentials: { query: SearchQuery; response: Page<Credential> };
  createCredential: { body: CredentialRequest; response: Credential };
  getCredential: { response: Credential };
  replaceCredential: { body: CredentialValue; response: Credential };
  deleteCredential: object;
  rotateCredentialKey: { response: KeyRotation };

  listBots: { query: SearchQuery; response: Page<Bot> };
  createBot: { body: Named; response: BotKey };
  getBot: { response: Bot };
  enableBot: { body: EnabledChange; response: Bot };
  regenerateBotKey: { response: BotKey };
  deleteBot: object;

  listBindings: { query: PageQuery; response: Page<Binding> };
  createBinding: { body: BindingRequest; response: Binding };
  changeBinding: { body: BindingChange; response: Binding };
  deleteBinding: object;
  previewBinding: { body: BindingDraft; response: BindingPreview };
  listAllBindings: { query: BindingQuery; response: Page<Binding> };
  getBinding: { response: Binding };
  listBotTools: { response: Page<ToolDefinition> };
  tryTool: { body: ToolCallRequest; response: CallResult };

  events: object;
  summary: { response: Summary };
  overview: { query: OverviewQuery; response: Overview };

  listAudit: { query: AuditQuery; response: Page<AuditItem> };
  exportAudit: { query: AuditExportQuery };
  getCheckpoint: { response: Checkpoint };
  verifyAudit: { body: VerifyRequest; response: VerifyReport };
  verifyAuditWithProgress: { body: VerifyRequest };
  getAuditItem: { response: AuditItem };

  listTools: { response: Page<ToolDefinition> };
  callTool: { body: CallRequest; response: CallResult };
  mcp: { body: Record<string, unknown>; response: Record<string, unknown> };
  mcpStream: object;
  mcpEndSession: object;
}

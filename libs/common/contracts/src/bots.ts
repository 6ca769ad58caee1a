import type { Resource } from './agents.js';
import type { PageQuery } from './paging.js';
import type { CallRequest } from './tools.js';

export interface Bot {
  id: string;
  name: string;
  enabled: boolean;
  maskedKey: string;
  createdAt: string;
}

export interface BotKey {
  id: string;
  name: string;
  /** Shown once. */
  key: string;
  mcpUrl: string;
}

/** A binding's own fields, with those of features to come. Its limits stand beside them, so no dimension has these names. */
export const BINDING_FIELDS: readonly string[] = [
  'allowedTools',
  'arguments',
  'bindingId',
  'botEnabled',
  'botId',
  'botName',
  'call',
  'createdAt',
  'credentials',
  'id',
  'limits',
  'prefix',
  'requireApproval',
  'resource',
  'resourceId',
  'toolNames',
  'version',
  'warnings',
];

/**
 * Allow lists of glob patterns. An absent list means unrestricted, and an empty one means nothing. Any other dimension
 * that the resource declares is a field like these.
 */
export interface BindingLimits {
  tools?: string[];
  paths?: string[];
  commands?: string[];
  images?: string[];
}

export interface BindingRequest extends BindingLimits {
  resourceId: string;
  /** The bot sees `<prefix>_<tool>`. By default a short form of the name of the MCP server, plugin or agent; `""` means none. */
  prefix?: string;
  /** The id of a credential, for each name in the resource's `credentials`. */
  credentials?: Record<string, string>;
}

/** Replaces all of a binding's limits. */
export interface BindingChange extends BindingLimits {
  /** The version that was edited. The change is refused if someone has saved another since. */
  version: number;
  /** By default it stays as it is. */
  prefix?: string;
  /** Replaces all of its choices. By default they stay as they are. */
  credentials?: Record<string, string>;
}

export interface Binding extends BindingLimits {
  id: string;
  botId: string;
  botName: string;
  botEnabled: boolean;
  resourceId: string;
  resource: Resource;
  prefix: string;
  /** Every limit by dimension, for clients that do not know the dimensions' names. */
  limits: Record<string, string[]>;
  /** The ids of the chosen credentials, by the resource's names for them. */
  credentials: Record<string, string>;
  version: number;
  createdAt: string;
  /** The tools that it allows, under their own names. */
  allowedTools: string[];
  /** The same tools in the same order, under the names that the bot sees. */
  toolNames: string[];
  /** Where the binding grants more or less than it seems to. */
  warnings: string[];
}

export interface BindingQuery extends PageQuery {
  resourceId?: string;
  agentId?: string;
}

/** A binding that has not been saved. */
export interface BindingDraft extends BindingRequest {
  /** The saved binding that it would replace. */
  bindingId?: string;
  /** A call to judge against it. Nothing runs. */
  call?: ToolCallRequest;
}

export interface ToolCallRequest extends CallRequest {
  /** In a draft, the tool's own name. When trying a tool as a bot, the name that the bot sees. */
  tool: string;
}

/** Why a draft cannot be saved. */
export interface DraftProblem {
  /** A dimension, `prefix`, or `credentials.<name>`. */
  field: string;
  pattern?: string;
  message: string;
}

export interface DraftVerdict {
  allowed: boolean;
  /** The rule that decides. */
  rule: string;
  /** What the bot would be told, if it is refused. */
  message?: string;
}

export interface BindingPreview {
  /** While there are any, the rest is worked out without the patterns that they name. */
  problems: DraftProblem[];
  /** The one given, or else the one that it would get. */
  prefix: string;
  /** Every tool of the resource. */
  tools: (DraftVerdict & { name: string; calledAs: string })[];
  warnings: string[];
  /** The dimensions, besides `tools`, that bear on the tools it allows and that it does not limit. */
  unrestricted: string[];
  /** True if it grants commands that have the whole account of the machine's owner. An editor asks before saving that. */
  grantsUnconfinedShell: boolean;
  /** On `call`. The agent checks again on its disk, where a link may lead outside the allowed paths. */
  verdict?: DraftVerdict;
}

import type { SearchQuery } from './paging.js';
import type { ToolDefinition } from './tools.js';

export interface Named {
  /** Up to 64 characters in any script. */
  name: string;
}

export interface EnabledChange {
  enabled: boolean;
}

/** What an agent says of itself and its machine. */
export interface AgentHost {
  version: string;
  hostname: string;
  platform: string;
  arch: string;
  home: string;
  cwd: string;
}

export interface Agent {
  id: string;
  name: string;
  enabled: boolean;
  status: 'online' | 'offline';
  maskedKey: string;
  resourceCount: number;
  /** Null if it has never connected. */
  lastSeenAt: string | null;
  createdAt: string;
  /** Null if it has never connected. */
  host: AgentHost | null;
}

export interface AgentQuery extends SearchQuery {
  status?: Agent['status'];
}

export interface AgentKey {
  id: string;
  name: string;
  /** Shown once. */
  key: string;
  installCommand: string;
  startCommand: string;
  /** The address in `installCommand`. */
  serverUrl: string;
}

export const RESOURCE_TYPES = ['agent', 'mcp', 'plugin'] as const;
export type ResourceType = (typeof RESOURCE_TYPES)[number];

/**
 * How far a resource's shell is held in. `unavailable`: the machine cannot confine commands, so they are refused
 * under `paths` and otherwise have the owner's whole account. `waived`: the owner turned confinement off.
 */
export const CONFINEMENTS = ['confined', 'unavailable', 'waived'] as const;
export type Confinement = (typeof CONFINEMENTS)[number];

/** What one of a source's own dimensions means. */
export interface DimensionHint {
  dimension: string;
  description: string;
  /** A pattern. */
  example?: string;
}

/** A secret that a source takes with each call, and that a binding chooses. */
export interface CredentialNeed {
  name: string;
  description: string;
  required: boolean;
}

export interface Resource {
  id: string;
  name: string;
  type: ResourceType;
  /** `agent:<name>`: also the location of its calls in the audit log. */
  source: string;
  status: 'connected' | 'disconnected';
  /** Why its source is down while its agent is online. It is then disconnected. */
  failure: string | null;
  agentId: string;
  toolCount: number;
  /** The limits that a binding may set on it. */
  dimensions: string[];
  hints: DimensionHint[];
  credentials: CredentialNeed[];
  /** Null when it has no shell. */
  confinement: Confinement | null;
}

export interface SkippedTool {
  name: string;
  reason: string;
}

export interface ResourceDetail extends Resource {
  /** As last seen; they are offered to bots only while the resource is connected. */
  tools: ToolDefinition[];
  skippedTools: SkippedTool[];
}

export interface ResourceQuery extends SearchQuery {
  agentId?: string;
}

import { Column, Entity, Index, ManyToOne } from 'typeorm';
import type {
  Confinement,
  CredentialNeed,
  DimensionHint,
  ResourceType,
  SkippedTool,
} from '#common/contracts';
import type { Host } from '#common/policy';
import type { OfferedTool } from '#common/protocol';
import { AgentRow } from '#server/agents';
import { WorkspaceOwned } from '#server/core';
import type { Alias } from './names.js';

export interface StoredTool extends OfferedTool {
  name: string;
}

export interface Inventory {
  tools: StoredTool[];
  skipped: SkippedTool[];
  /** Also of tools that have gone, so that no newcomer takes their names. */
  aliases: Alias[];
}

@Entity('resources')
@Index(['agentId', 'source'], { unique: true })
export class ResourceRow extends WorkspaceOwned {
  @Column('uuid') agentId!: string;
  @ManyToOne(() => AgentRow, { nullable: false }) agent!: AgentRow;
  /** The agent's own name for it. */
  @Column('text') source!: string;
  @Column('text') name!: string;
  @Column('text') type!: ResourceType;
  @Column('text', { array: true }) dimensions!: string[];
  @Column('jsonb', { default: [] }) hints!: DimensionHint[];
  @Column('jsonb', { default: [] }) credentials!: CredentialNeed[];
  @Column('text', { nullable: true }) confinement!: Confinement | null;
  @Column('jsonb') host!: Host;
  /** Of all that is stored here, which shows at a glance whether anything has changed. */
  @Column('text') offerHash!: string;
  @Column('integer') toolCount!: number;
  /** `json`, because `jsonb` refuses a NUL in a tool's description. */
  @Column('json', { select: false }) inventory!: Inventory;
}

import { Column, Entity, Index, ManyToOne } from 'typeorm';
import type { Limits } from '#common/policy';
import { BotRow } from '#server/bots';
import { Row } from '#server/core';
import { ResourceRow } from '#server/resources';

@Entity('bindings')
export class BindingRow extends Row {
  @Index() @Column('uuid') botId!: string;
  @ManyToOne(() => BotRow, { nullable: false, onDelete: 'CASCADE' }) bot!: BotRow;
  @Index() @Column('uuid') resourceId!: string;
  @ManyToOne(() => ResourceRow, { nullable: false, onDelete: 'CASCADE' }) resource!: ResourceRow;
  @Column('text') prefix!: string;
  @Column('jsonb') limits!: Limits;
  /** Their ids, by the resource's names for them. */
  @Column('jsonb', { default: {} }) credentials!: Record<string, string>;
  /** Rises with each edit, so that a save over someone else's can be refused. */
  @Column('integer', { default: 1 }) version!: number;
}

/** What a binding is read with. It outlives its agent's deletion. */
export const WITH_BOT_AND_RESOURCE = {
  relations: { bot: true, resource: { agent: true } },
  withDeleted: true,
};

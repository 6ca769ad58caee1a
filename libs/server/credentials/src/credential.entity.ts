import { Column, Entity, Index } from 'typeorm';
import { WorkspaceOwned } from '#server/core';

@Entity('credentials')
@Index(['workspaceId', 'foldedName'], { unique: true })
export class CredentialRow extends WorkspaceOwned {
  @Column('text') name!: string;
  @Column('text') foldedName!: string;
  /** The fingerprint of the key that sealed it. */
  @Column('text') keyId!: string;
  /** Nonce, ciphertext and tag. */
  @Column('bytea') sealed!: Buffer;
  @Column('timestamptz') updatedAt!: Date;
}

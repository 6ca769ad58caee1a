import { Module } from '@nestjs/common';
import { AuditModule } from '#server/audit';
import { CredentialsController } from './credentials.controller.js';
import { Credentials } from './credentials.js';
import { Vault } from './vault.js';

@Module({
  imports: [AuditModule],
  controllers: [CredentialsController],
  providers: [Credentials, Vault],
  exports: [Vault],
})
export class CredentialsModule {}

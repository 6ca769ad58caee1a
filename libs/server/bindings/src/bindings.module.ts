import { Module } from '@nestjs/common';
import { AuditModule } from '#server/audit';
import { BotsModule } from '#server/bots';
import { CredentialsModule } from '#server/credentials';
import { ResourcesModule } from '#server/resources';
import { BindingsController } from './bindings.controller.js';
import { Bindings } from './bindings.js';
import { Catalogs } from './catalogs.js';

@Module({
  imports: [AuditModule, BotsModule, CredentialsModule, ResourcesModule],
  controllers: [BindingsController],
  providers: [Bindings, Catalogs],
  exports: [Catalogs],
})
export class BindingsModule {}

import { Module } from '@nestjs/common';
import { AuditModule } from '#server/audit';
import { CredentialsModule } from '#server/credentials';
import { GatewayModule } from '#server/gateway';
import { Registrar } from './registrar.js';
import { ResourcesController } from './resources.controller.js';
import { Resources } from './resources.js';
import { SourceHealth } from './source-health.js';
import { ToolSets } from './tool-sets.js';

@Module({
  imports: [AuditModule, CredentialsModule, GatewayModule],
  controllers: [ResourcesController],
  providers: [Registrar, Resources, SourceHealth, ToolSets],
  exports: [Resources, ToolSets],
})
export class ResourcesModule {}

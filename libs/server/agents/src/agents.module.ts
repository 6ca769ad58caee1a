import { Module } from '@nestjs/common';
import { AuditModule } from '#server/audit';
import { AgentsController } from './agents.controller.js';
import { Agents } from './agents.js';
import { DownloadsController } from './downloads.controller.js';
import { InstallCommands } from './install-commands.js';
import { AgentPackages } from './packages.js';
import { Presence } from './presence.js';

@Module({
  imports: [AuditModule],
  controllers: [AgentsController, DownloadsController],
  providers: [Agents, Presence, AgentPackages, InstallCommands],
  exports: [Agents, Presence],
})
export class AgentsModule {}

import { Body, Controller, Headers, Query } from '@nestjs/common';
import { IsIn } from 'class-validator';
import type { Agent, AgentKey, AgentQuery, Page } from '#common/contracts';
import {
  type Caller,
  EnabledInput,
  From,
  Id,
  MayBeAbsent,
  NameInput,
  Route,
  SearchInput,
} from '#server/core';
import type { WithKey } from '#server/identity';
import { Agents } from './agents.js';
import { InstallCommands } from './install-commands.js';

class AgentListInput extends SearchInput implements AgentQuery {
  @MayBeAbsent() @IsIn(['online', 'offline']) status?: Agent['status'];
}

@Controller()
export class AgentsController {
  constructor(
    private readonly agents: Agents,
    private readonly commands: InstallCommands,
  ) {}

  @Route('listAgents')
  list(@From() caller: Caller, @Query() query: AgentListInput): Promise<Page<Agent>> {
    return this.agents.list(caller, query);
  }

  @Route('createAgent')
  async create(
    @From() caller: Caller,
    @Body() { name }: NameInput,
    @Headers('host') host?: string,
  ): Promise<AgentKey> {
    return this.withCommands(await this.agents.create(caller, name), host);
  }

  @Route('getAgent')
  get(@From() caller: Caller, @Id('agent') id: string): Promise<Agent> {
    return this.agents.get(caller, id);
  }

  @Route('enableAgent')
  enable(@From() caller: Caller, @Id('agent') id: string, @Body() { enabled }: EnabledInput): Promise<Agent> {
    return this.agents.setEnabled(caller, id, enabled);
  }

  @Route('regenerateAgentKey')
  async regenerateKey(
    @From() caller: Caller,
    @Id('agent') id: string,
    @Headers('host') host?: string,
  ): Promise<AgentKey> {
    return this.withCommands(await this.agents.regenerateKey(caller, id), host);
  }

  @Route('deleteAgent')
  delete(@From() caller: Caller, @Id('agent') id: string): Promise<void> {
    return this.agents.delete(caller, id);
  }

  private async withCommands(agent: WithKey, host?: string): Promise<AgentKey> {
    return { ...agent, ...(await this.commands.for(agent.key, host)) };
  }
}

import { Body, Controller, Query } from '@nestjs/common';
import { IsUUID } from 'class-validator';
import type { Binding, BindingPreview, BindingQuery, Page } from '#common/contracts';
import { type Caller, From, Id, MayBeAbsent, PageInput, Route } from '#server/core';
import { Bindings } from './bindings.js';
import { BindingChangeInput, BindingInput, DraftInput, readBinding } from './inputs.js';

class BindingListInput extends PageInput implements BindingQuery {
  @MayBeAbsent() @IsUUID() resourceId?: string;
  @MayBeAbsent() @IsUUID() agentId?: string;
}

@Controller()
export class BindingsController {
  constructor(private readonly bindings: Bindings) {}

  @Route('listBindings')
  list(@From() caller: Caller, @Id('bot') botId: string, @Query() query: PageInput): Promise<Page<Binding>> {
    return this.bindings.list(caller, query, botId);
  }

  @Route('listAllBindings')
  listAll(@From() caller: Caller, @Query() query: BindingListInput): Promise<Page<Binding>> {
    return this.bindings.list(caller, query);
  }

  @Route('getBinding')
  get(@From() caller: Caller, @Id('binding') id: string): Promise<Binding> {
    return this.bindings.get(caller, id);
  }

  @Route('previewBinding')
  async preview(
    @From() caller: Caller,
    @Id('bot') botId: string,
    @Body() body: object,
  ): Promise<BindingPreview> {
    return this.bindings.preview(caller, botId, await readBinding(body, DraftInput));
  }

  @Route('createBinding')
  async create(@From() caller: Caller, @Id('bot') botId: string, @Body() body: object): Promise<Binding> {
    return this.bindings.create(caller, botId, await readBinding(body, BindingInput));
  }

  @Route('changeBinding')
  async change(
    @From() caller: Caller,
    @Id('bot') botId: string,
    @Id('binding', 'bindingId') id: string,
    @Body() body: object,
  ): Promise<Binding> {
    return this.bindings.change(caller, botId, id, await readBinding(body, BindingChangeInput));
  }

  @Route('deleteBinding')
  delete(
    @From() caller: Caller,
    @Id('bot') botId: string,
    @Id('binding', 'bindingId') id: string,
  ): Promise<void> {
    return this.bindings.delete(caller, botId, id);
  }
}

import { Component, computed, inject, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { Router, RouterLink } from '@angular/router';
import type { Binding, Resource, ResourceDetail } from '#common/contracts';
import { Api } from '../core/api.js';
import { readExact } from '../core/exact-json.js';
import { Loaded } from '../core/load.js';
import { queryParam } from '../core/query-param.js';
import { Session } from '../core/session.js';
import { Dialogs } from '../ui/dialogs.js';
import { Empty } from '../ui/empty.js';
import { LoadState } from '../ui/load-state.js';
import { Notice } from '../ui/notice.js';
import { PageHeader } from '../ui/page-header.js';
import { Search } from '../ui/search.js';
import { someNames } from '../ui/some-names.js';
import { Toasts } from '../ui/toasts.js';
import { count } from '../ui/wording.js';
import { descriptionOf } from './description.js';
import { ResourceStatus } from './resource-status.js';
import { ToolRow } from './tool-row.js';
import { CONFINEMENT_LOOKS, TYPE_LABELS } from './wording.js';

@Component({
  selector: 'gh-resource-page',
  imports: [Empty, LoadState, MatButton, Notice, PageHeader, ResourceStatus, RouterLink, Search, ToolRow],
  host: { class: 'gh-stack' },
  templateUrl: './resource-page.html',
  styles: `
    .cause {
      white-space: pre-wrap;
    }
    p.cause {
      margin-top: 8px;
    }
    .skipped {
      min-width: 22ch;
    }
    .bots {
      max-height: 272px;
      overflow: auto;
    }
  `,
})
export default class ResourcePage {
  readonly id = input.required<string>();
  private readonly api = inject(Api);
  private readonly dialogs = inject(Dialogs);
  private readonly router = inject(Router);
  private readonly toasts = inject(Toasts);
  protected readonly session = inject(Session);
  protected readonly types = TYPE_LABELS;
  protected readonly confinements = CONFINEMENT_LOOKS;
  protected readonly count = count;
  protected readonly q = queryParam('q');

  protected readonly resource = new Loaded(
    (signal) =>
      readExact<ResourceDetail>(this.api.open('getResource', { params: { id: this.id() }, signal })),
    ['agents', 'resources'],
  );
  protected readonly bindings = new Loaded(
    async (signal) => {
      const query = { resourceId: this.id(), limit: 1000 };
      const all = [];
      for await (const binding of this.api.all('listAllBindings', { query, signal })) all.push(binding);
      return all;
    },
    ['bindings', 'bots', 'resources'],
  );

  protected readonly tools = computed(() => {
    const wanted = this.q()?.trim().toLowerCase() ?? '';
    const tools = this.resource.value()?.tools ?? [];
    const bindingsByTool = new Map(tools.map(({ name }): [string, Binding[]] => [name, []]));
    const bindings = this.bindings.value();
    for (const binding of bindings ?? []) {
      if (!binding.botEnabled) continue;
      for (const name of binding.allowedTools) bindingsByTool.get(name)?.push(binding);
    }
    return tools
      .filter((tool) => `${tool.name} ${descriptionOf(tool)}`.toLowerCase().includes(wanted))
      .map((tool) => ({ tool, bindings: bindings && bindingsByTool.get(tool.name) }));
  });

  protected async delete({ id, name }: Resource): Promise<void> {
    const bots = this.bindings.value()?.map(({ botName }) => botName) ?? ['every bot'];
    const isDeleted = await this.dialogs.confirm({
      title: `Delete ${name}?`,
      consequences: [
        bots.length > 0 ? `Its bindings to ${someNames(bots)} are deleted too.` : 'No bot is bound to it.',
        'If its agent offers it again, it comes back with no bindings. The log keeps its records.',
      ],
      confirm: 'Delete resource',
      action: () => this.api.call('deleteResource', { params: { id } }),
    });
    if (!isDeleted) return;
    this.toasts.say(`${name} is deleted.`);
    await this.router.navigateByUrl('/resources');
  }
}

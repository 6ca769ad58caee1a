import { Component, computed, inject, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { Router, RouterLink } from '@angular/router';
import type { Agent, AuditQuery, ResourceQuery } from '#common/contracts';
import { Api } from '../core/api.js';
import { Loaded } from '../core/load.js';
import { Paged } from '../core/paged.js';
import { Session } from '../core/session.js';
import { FailureLine } from '../resources/failure-line.js';
import { ResourceStatus } from '../resources/resource-status.js';
import { Empty } from '../ui/empty.js';
import { EnableSwitch } from '../ui/enable-switch.js';
import { LoadState } from '../ui/load-state.js';
import { PageHeader } from '../ui/page-header.js';
import { Pager } from '../ui/pager.js';
import { Time } from '../ui/time.js';
import { count } from '../ui/wording.js';
import { AgentActions } from './agent-actions.js';
import { AgentStatus, LastSeen } from './agent-status.js';
import { RecentRecords } from './recent-records.js';

@Component({
  selector: 'gh-agent-page',
  imports: [
    AgentStatus,
    Empty,
    EnableSwitch,
    FailureLine,
    LastSeen,
    LoadState,
    MatButton,
    PageHeader,
    Pager,
    RecentRecords,
    RouterLink,
    ResourceStatus,
    Time,
  ],
  host: { class: 'gh-stack' },
  templateUrl: './agent-page.html',
})
export default class AgentPage {
  readonly id = input.required<string>();
  private readonly api = inject(Api);
  private readonly router = inject(Router);
  protected readonly session = inject(Session);
  protected readonly actions = inject(AgentActions);
  protected readonly count = count;

  protected readonly agent = new Loaded(
    (signal) => this.api.call('getAgent', { params: { id: this.id() }, signal }),
    ['agents'],
  );
  protected readonly resources = new Paged(
    (query, signal) => this.api.call('listResources', { query, signal }),
    ['agents', 'resources'],
    (): ResourceQuery => ({ agentId: this.id() }),
  );

  private readonly name = computed(() => this.agent.value()?.name);
  private readonly createdAt = computed(() => this.agent.value()?.createdAt);
  /** An earlier agent may have had the same name, and so the same location. */
  protected readonly calls = computed((): AuditQuery => ({
    location: `agent:${this.name() ?? ''}`,
    action: 'tool.call',
    from: this.createdAt(),
  }));
  protected readonly history = computed((): AuditQuery => ({ actorId: this.id() }));

  protected readonly setEnabled = async (enabled: boolean): Promise<void> => {
    this.agent.value.set(
      await this.api.call('enableAgent', { params: { id: this.id() }, body: { enabled } }),
    );
  };

  protected async delete(agent: Agent): Promise<void> {
    if (await this.actions.delete(agent)) await this.router.navigateByUrl('/agents');
  }
}

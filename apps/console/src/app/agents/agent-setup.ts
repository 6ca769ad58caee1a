import {
  afterRenderEffect,
  Component,
  computed,
  type ElementRef,
  inject,
  input,
  viewChild,
} from '@angular/core';
import { toSignal } from '@angular/core/rxjs-interop';
import { MatButton } from '@angular/material/button';
import { MatDialogModule } from '@angular/material/dialog';
import { RouterLink } from '@angular/router';
import { map, timer } from 'rxjs';
import type { AgentKey } from '#common/contracts';
import { Api } from '../core/api.js';
import { Loaded } from '../core/load.js';
import { Code } from '../ui/code.js';
import { Notice } from '../ui/notice.js';
import { Secret } from '../ui/secret.js';
import { count } from '../ui/wording.js';
import { isLocalAddress } from './local-address.js';

const HINTS_AFTER_MS = 45_000;
const TOOLS_SHOWN = 24;

/** Shows a key with the commands that use it, and watches for the agent to arrive. */
@Component({
  selector: 'gh-agent-setup',
  imports: [Code, MatButton, MatDialogModule, Notice, RouterLink, Secret],
  templateUrl: './agent-setup.html',
  styleUrl: './agent-setup.css',
})
export class AgentSetup {
  readonly key = input.required<AgentKey>();
  readonly isReplacement = input.required<boolean>();
  private readonly news = viewChild.required<ElementRef<HTMLElement>>('news');
  private readonly api = inject(Api);

  protected readonly isLocal = computed(() => isLocalAddress(this.key().serverUrl));
  protected readonly isPinned = computed(() => this.key().installCommand.includes(' --fingerprint '));
  protected readonly isPlainHttp = computed(() => this.key().serverUrl.startsWith('http:'));
  protected readonly isOverdue = toSignal(timer(HINTS_AFTER_MS).pipe(map(() => true)));
  protected readonly agent = new Loaded(
    (signal) => this.api.call('getAgent', { params: { id: this.key().id }, signal }),
    ['agents'],
  );
  protected readonly isOnline = computed(() => this.agent.value()?.status === 'online');

  private readonly tools = new Loaded(
    async (signal) => {
      if (!this.isOnline()) return [];
      const { items } = await this.api.call('listResources', { query: { agentId: this.key().id }, signal });
      const connected = items.filter(({ status }) => status === 'connected');
      const details = await Promise.all(
        connected.map(({ id }) => this.api.call('getResource', { params: { id }, signal })),
      );
      return details.flatMap(({ tools }) => tools.map(({ name }) => name));
    },
    ['resources'],
  );
  protected readonly offer = computed(() => {
    const names = this.tools.value() ?? [];
    return {
      total: count(names.length, 'tool'),
      shown: names.slice(0, TOOLS_SHOWN),
      more: names.length - TOOLS_SHOWN,
    };
  });

  constructor() {
    afterRenderEffect(() => {
      if (this.isOnline() || this.isOverdue()) this.news().nativeElement.scrollIntoView({ block: 'nearest' });
    });
  }
}

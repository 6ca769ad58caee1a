import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { MatMenuModule } from '@angular/material/menu';
import { RouterLink } from '@angular/router';
import type { Credential, SearchQuery } from '#common/contracts';
import { Api } from '../core/api.js';
import { Paged } from '../core/paged.js';
import { queryParam } from '../core/query-param.js';
import { Session } from '../core/session.js';
import { Dialogs } from '../ui/dialogs.js';
import { Empty } from '../ui/empty.js';
import { Icon } from '../ui/icon.js';
import { LoadState } from '../ui/load-state.js';
import { PageHeader } from '../ui/page-header.js';
import { Pager } from '../ui/pager.js';
import { RowActions } from '../ui/row-actions.js';
import { Search } from '../ui/search.js';
import { Time } from '../ui/time.js';
import { Toasts } from '../ui/toasts.js';
import { CredentialDialog } from './credential-dialog.js';

@Component({
  selector: 'gh-credentials-page',
  imports: [
    Empty,
    Icon,
    LoadState,
    MatButton,
    MatMenuModule,
    PageHeader,
    Pager,
    RouterLink,
    RowActions,
    Search,
    Time,
  ],
  host: { class: 'gh-stack' },
  templateUrl: './credentials-page.html',
  styles: `
    .uses {
      max-height: 140px;
      overflow: auto;
    }
    .uses a {
      margin-inline-end: 6px;
    }
  `,
})
export default class CredentialsPage {
  private readonly api = inject(Api);
  private readonly dialogs = inject(Dialogs);
  private readonly toasts = inject(Toasts);
  protected readonly session = inject(Session);
  protected readonly q = queryParam('q');
  protected readonly credentials = new Paged(
    (query, signal) => this.api.call('listCredentials', { query, signal }),
    ['credentials'],
    (): SearchQuery => ({ q: this.q(), order: 'newest' }),
  );

  /** Without a credential, it makes a new one. */
  protected async edit(credential?: Credential): Promise<void> {
    const saved = await this.dialogs.open<Credential | ''>(CredentialDialog, { data: credential });
    if (saved) this.toasts.say(credential ? `${saved.name} has its new value.` : `${saved.name} is stored.`);
  }

  protected async delete({ id, name }: Credential): Promise<void> {
    const isDeleted = await this.dialogs.confirm({
      title: `Delete ${name}?`,
      consequences: [
        'Its value is erased from Gatehouse for good.',
        'It stays valid at the service that issued it, until you revoke it there.',
      ],
      confirm: 'Delete credential',
      action: () => this.api.call('deleteCredential', { params: { id } }),
    });
    if (isDeleted) this.toasts.say(`${name} is deleted.`);
  }
}

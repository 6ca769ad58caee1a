import { Component, inject } from '@angular/core';
import { RouterLink } from '@angular/router';
import type { ResourceQuery } from '#common/contracts';
import { Api } from '../core/api.js';
import { Paged } from '../core/paged.js';
import { queryParam } from '../core/query-param.js';
import { Empty } from '../ui/empty.js';
import { LoadState } from '../ui/load-state.js';
import { PageHeader } from '../ui/page-header.js';
import { Pager } from '../ui/pager.js';
import { Search } from '../ui/search.js';
import { FailureLine } from './failure-line.js';
import { ResourceStatus } from './resource-status.js';
import { CONFINEMENT_LOOKS, TYPE_LABELS } from './wording.js';

@Component({
  selector: 'gh-resources-page',
  imports: [Empty, FailureLine, LoadState, PageHeader, Pager, ResourceStatus, RouterLink, Search],
  host: { class: 'gh-stack' },
  templateUrl: './resources-page.html',
})
export default class ResourcesPage {
  private readonly api = inject(Api);
  protected readonly types = TYPE_LABELS;
  protected readonly confinements = CONFINEMENT_LOOKS;
  protected readonly q = queryParam('q');
  protected readonly resources = new Paged(
    (query, signal) => this.api.call('listResources', { query, signal }),
    ['agents', 'resources'],
    (): ResourceQuery => ({ q: this.q(), order: 'newest' }),
  );
}

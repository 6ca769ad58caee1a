import { Component, computed, input } from '@angular/core';
import type { Resource } from '#common/contracts';
import { Status } from '../ui/status.js';

@Component({
  selector: 'gh-resource-status',
  imports: [Status],
  template: `
    @if (resource().failure; as failure) {
      <span class="gh-badge" data-tone="bad" [title]="failure">Failed</span>
    } @else {
      <gh-status [on]="isOn()">{{ isOn() ? 'Connected' : 'Disconnected' }}</gh-status>
    }
  `,
})
export class ResourceStatus {
  readonly resource = input.required<Resource>();
  protected readonly isOn = computed(() => this.resource().status === 'connected');
}

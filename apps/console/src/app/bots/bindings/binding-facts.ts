import { Component, computed, input } from '@angular/core';
import type { Binding } from '#common/contracts';
import { helpFor } from './dimensions.js';
import { limitsOf } from './draft.js';

/** A saved binding's limits, in words wherever there are no patterns to show. */
@Component({
  selector: 'gh-binding-facts',
  template: `
    <dl class="gh-facts">
      @for (limit of limits(); track $index) {
        <dt>{{ limit.help.label }}</dt>
        <dd>
          @if (limit.patterns) {
            @for (pattern of limit.patterns; track $index) {
              <code class="gh-badge">{{ pattern }}</code>
            } @empty {
              Nothing
            }
          } @else {
            <span class="gh-badge" data-tone="warn">Unrestricted</span>
            <span class="gh-muted">{{ limit.help.unrestricted }}</span>
          }
        </dd>
      }
      @if (credentials().length > 0) {
        <dt>Credentials</dt>
        <dd>
          @for (name of credentials(); track name) {
            <code class="gh-badge">{{ name }}</code>
          }
        </dd>
      }
      <dt>Prefix</dt>
      <dd [class.gh-mono]="binding().prefix">{{ binding().prefix || 'None' }}</dd>
    </dl>
  `,
  styles: `
    dd {
      display: flex;
      flex-wrap: wrap;
      align-items: center;
      gap: 4px 6px;
    }
    code.gh-badge {
      background: var(--gh-sunken);
      color: var(--gh-text);
      white-space: pre-wrap;
    }
  `,
})
export class BindingFacts {
  readonly binding = input.required<Binding>();
  protected readonly credentials = computed(() => Object.keys(this.binding().credentials));
  protected readonly limits = computed(() =>
    [...limitsOf(this.binding())].map(([name, patterns]) => ({ help: helpFor(name), patterns })),
  );
}

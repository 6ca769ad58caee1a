import { Component, computed, input, model } from '@angular/core';
import { MatButtonToggleModule } from '@angular/material/button-toggle';
import type { DimensionHint, DraftProblem } from '#common/contracts';
import { FORMS } from '../../ui/forms.js';
import { helpFor } from './dimensions.js';
import { type Limit, patternsOf } from './draft.js';

/** One dimension's patterns, a line each. What is in the box is the draft: there is no step that adds one. */
@Component({
  selector: 'gh-limit-editor',
  imports: [FORMS, MatButtonToggleModule],
  host: { class: 'gh-card', role: 'group', '[attr.aria-label]': 'help().label' },
  template: `
    <header>
      <h3>{{ help().label }}</h3>
      <mat-button-toggle-group
        hideSingleSelectionIndicator
        [aria-label]="'Limit on ' + dimension()"
        [value]="limit().isLimited"
        (change)="limit.set({ lines: limit().lines, isLimited: $event.value })"
      >
        <mat-button-toggle [value]="true">Only these</mat-button-toggle>
        <mat-button-toggle [value]="false">Unrestricted</mat-button-toggle>
      </mat-button-toggle-group>
    </header>
    <div class="gh-stack gh-padded">
      @if (help().meaning; as meaning) {
        <p class="gh-muted">{{ meaning }}</p>
      }
      @if (limit().isLimited) {
        <mat-form-field floatLabel="always">
          <mat-label>Allowed {{ dimension() }}, one pattern a line</mat-label>
          <textarea
            matInput
            [rows]="rows()"
            autocapitalize="off"
            spellcheck="false"
            [errorStateMatcher]="errors"
            [ngModel]="text()"
            (ngModelChange)="type($event)"
          ></textarea>
          <mat-hint>
            {{ help().syntax }} For example:
            @for (example of help().examples; track example) {
              <code>{{ example }}</code>
            }
          </mat-hint>
          <mat-error> {{ messages() }}</mat-error>
        </mat-form-field>
      } @else {
        <p>
          <span class="gh-badge" data-tone="warn">Unrestricted</span> It allows {{ help().unrestricted }}.
        </p>
      }
      <ng-content />
      @if (limit().isLimited && isEmpty()) {
        <p><span class="gh-badge">Nothing</span> The list is empty, so it allows nothing.</p>
      }
    </div>
  `,
  styles: `
    p {
      overflow-wrap: anywhere;
    }
    mat-error {
      white-space: pre-line;
      overflow-wrap: anywhere;
    }
    .gh-stack {
      gap: 12px;
    }
    textarea[matInput] {
      font-family: var(--gh-mono);
    }
    code {
      display: inline-block;
      margin-inline: 4px 6px;
      color: var(--gh-text);
      font-size: inherit;
    }
    .gh-badge {
      margin-inline-end: 4px;
    }
  `,
})
export class LimitEditor {
  readonly dimension = input.required<string>();
  readonly hints = input.required<DimensionHint[]>();
  readonly limit = model.required<Limit>();
  /** Of the whole draft. */
  readonly problems = input.required<DraftProblem[]>();

  protected readonly help = computed(() => helpFor(this.dimension(), this.hints()));
  protected readonly text = computed(() => this.limit().lines.join('\n'));
  /** A box that grew with each tick would move the ticks below it from under the pointer. */
  protected readonly rows = computed(() =>
    this.dimension() === 'tools' ? 3 : Math.min(this.limit().lines.length + 1, 12),
  );
  protected readonly isEmpty = computed(() => patternsOf(this.limit()).length === 0);
  protected readonly messages = computed(() =>
    this.problems()
      .filter(({ field }) => field === this.dimension())
      .map(({ message }) => message)
      .join('\n'),
  );
  protected readonly errors = { isErrorState: (): boolean => this.messages() !== '' };

  protected type(text: string): void {
    this.limit.set({ isLimited: true, lines: text.split('\n') });
  }
}

import { Component, computed, inject, input, model } from '@angular/core';
import type { Binding, Credential, CredentialNeed, DraftProblem } from '#common/contracts';
import { Api } from '../../core/api.js';
import { Loaded } from '../../core/load.js';
import { CredentialDialog } from '../../credentials/credential-dialog.js';
import { Dialogs } from '../../ui/dialogs.js';
import { FORMS } from '../../ui/forms.js';
import { LoadState } from '../../ui/load-state.js';

/** Picks a stored credential, or a new one, for each that a resource asks for. */
@Component({
  selector: 'gh-credential-choices',
  imports: [FORMS, LoadState],
  host: { class: 'gh-card', role: 'group', 'aria-label': 'Credentials' },
  template: `
    <header>
      <h3>Credentials</h3>
      <span class="gh-muted">The bot never sees them</span>
    </header>
    <gh-load-state [of]="stored" />
    @if (stored.value(); as page) {
      <div class="gh-stack gh-padded">
        @for (row of rows(); track row.name) {
          <div class="choice">
            <mat-form-field floatLabel="always">
              <mat-label>{{ row.name }}{{ row.required ? '' : ' (optional)' }}</mat-label>
              <select
                matNativeControl
                [errorStateMatcher]="row.errors"
                [ngModel]="row.id"
                (ngModelChange)="choose(row.name, $event)"
              >
                <option value="">{{ row.required ? 'Choose a credential' : 'None' }}</option>
                @for (credential of page.items; track credential.id) {
                  <option [value]="credential.id">{{ credential.name }}</option>
                }
              </select>
              <mat-hint>{{ row.description }}</mat-hint>
              <mat-error>Choose a credential, or add a new one.</mat-error>
            </mat-form-field>
            <button
              matButton="outlined"
              type="button"
              [attr.aria-label]="'New credential for ' + row.name"
              (click)="create(row.name)"
            >
              New
            </button>
          </div>
        }
      </div>
    }
  `,
  styles: `
    .choice {
      display: grid;
      grid-template-columns: minmax(0, 1fr) auto;
      align-items: start;
      gap: 12px;
      overflow-wrap: anywhere;
    }
    button {
      margin-top: 4px;
    }
  `,
})
export class CredentialChoices {
  readonly needs = input.required<CredentialNeed[]>();
  readonly chosen = model.required<Binding['credentials']>();
  /** Of the whole draft. */
  readonly problems = input.required<DraftProblem[]>();
  private readonly api = inject(Api);
  private readonly dialogs = inject(Dialogs);

  /** One page holds as many as a workspace may have. */
  protected readonly stored = new Loaded(
    (signal) => this.api.call('listCredentials', { query: { limit: 1000 }, signal }),
    ['credentials'],
  );
  protected readonly rows = computed(() => {
    const ids = new Map(Object.entries(this.chosen()));
    const faulty = new Set(this.problems().map(({ field }) => field));
    return this.needs().map((need) => ({
      ...need,
      id: ids.get(need.name) ?? '',
      errors: { isErrorState: (): boolean => faulty.has(`credentials.${need.name}`) },
    }));
  });

  protected choose(name: string, id: string): void {
    this.chosen.update((chosen) =>
      Object.fromEntries(Object.entries({ ...chosen, [name]: id }).filter(([, value]) => value)),
    );
  }

  protected async create(name: string): Promise<void> {
    const credential = await this.dialogs.open<Credential | ''>(CredentialDialog);
    if (!credential) return;
    this.stored.reload();
    this.choose(name, credential.id);
  }
}

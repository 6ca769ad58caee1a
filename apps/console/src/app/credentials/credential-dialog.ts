import { Component, inject, signal } from '@angular/core';
import { MAT_DIALOG_DATA, MatDialogModule, MatDialogRef } from '@angular/material/dialog';
import type { Credential } from '#common/contracts';
import { Api } from '../core/api.js';
import { DialogForm } from '../ui/dialog-form.js';
import { FORMS } from '../ui/forms.js';

/** Stores a new credential, or replaces the value of the one that it is given. It closes with the result. */
@Component({
  selector: 'gh-credential-dialog',
  imports: [DialogForm, FORMS, MatDialogModule],
  template: `
    <h2 mat-dialog-title>{{ given ? 'Replace the value of ' + given.name : 'New credential' }}</h2>
    <form ghDialogForm [verb]="given ? 'Replace value' : 'Store credential'" [save]="save">
      @if (given) {
        <p>The next call has the new value. The old one cannot be brought back.</p>
      } @else {
        <mat-form-field>
          <mat-label>Name</mat-label>
          <input matInput name="name" autocomplete="off" required [(ngModel)]="name" />
          <mat-hint>Say whose it is, such as github-ci.</mat-hint>
          <mat-error>Give the credential a name.</mat-error>
        </mat-form-field>
      }
      <mat-form-field>
        <mat-label>Value</mat-label>
        <textarea
          matInput
          name="value"
          rows="3"
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          required
          minlength="8"
          [(ngModel)]="value"
        ></textarea>
        <mat-hint>It is stored encrypted, and nobody can read it back.</mat-hint>
        <mat-error>Give a value of 8 characters or more.</mat-error>
      </mat-form-field>
    </form>
  `,
  // A password field would drop the line ends of a private key, and the browser would offer to save it as a sign-in.
  styles: `
    textarea {
      -webkit-text-security: disc;
    }
  `,
})
export class CredentialDialog {
  private readonly api = inject(Api);
  private readonly dialog = inject(MatDialogRef);
  protected readonly given = inject<Credential | null>(MAT_DIALOG_DATA, { optional: true });
  protected readonly name = signal('');
  protected readonly value = signal('');

  protected readonly save = async (): Promise<void> => {
    const value = this.value();
    this.dialog.close(
      await (this.given
        ? this.api.call('replaceCredential', { params: { id: this.given.id }, body: { value } })
        : this.api.call('createCredential', { body: { name: this.name(), value } })),
    );
  };
}

import {
  afterNextRender,
  Component,
  computed,
  ElementRef,
  inject,
  Injector,
  input,
  linkedSignal,
  output,
} from '@angular/core';
import { RouterLink } from '@angular/router';
import { ApiError } from '#common/api-client';
import type { Binding, BindingDraft, ResourceDetail } from '#common/contracts';
import { Action } from '../../core/action.js';
import { Api } from '../../core/api.js';
import { readExact } from '../../core/exact-json.js';
import { Loaded } from '../../core/load.js';
import { ResourceStatus } from '../../resources/resource-status.js';
import { Dialogs } from '../../ui/dialogs.js';
import { FORMS } from '../../ui/forms.js';
import { LoadState } from '../../ui/load-state.js';
import { Notice } from '../../ui/notice.js';
import { someNames } from '../../ui/some-names.js';
import { Toasts } from '../../ui/toasts.js';
import { count } from '../../ui/wording.js';
import { isSameJson } from '../arguments/entries.js';
import { openBot } from '../open-bot.js';
import { BindingFacts } from './binding-facts.js';
import { CallCheck } from './call-check.js';
import { CredentialChoices } from './credential-choices.js';
import { dimensionsOf, draftOf, type Limit, requestOf, UNRESTRICTED } from './draft.js';
import { LimitEditor } from './limit-editor.js';
import { previewAfterPause } from './preview.js';
import { ToolTicks } from './tool-ticks.js';

@Component({
  selector: 'gh-binding-editor',
  imports: [
    BindingFacts,
    CallCheck,
    CredentialChoices,
    FORMS,
    LimitEditor,
    LoadState,
    Notice,
    ResourceStatus,
    RouterLink,
    ToolTicks,
  ],
  host: { class: 'gh-stack', '(window:beforeunload)': 'holdPage($event)' },
  templateUrl: './binding-editor.html',
  styleUrl: './binding-editor.css',
})
export class BindingEditor {
  readonly resourceId = input.required<string>();
  /** As it was when the editor opened. Undefined for a new one. */
  readonly binding = input.required<Binding | undefined>();
  readonly saved = output();
  private readonly api = inject(Api);
  private readonly bot = openBot();
  private readonly dialogs = inject(Dialogs);
  private readonly element = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  private readonly injector = inject(Injector);
  private readonly toasts = inject(Toasts);
  protected readonly action = new Action();

  /** The version that saving would replace. */
  protected readonly base = linkedSignal(this.binding);
  protected readonly draft = linkedSignal({
    source: () => [this.resourceId(), this.binding()] as const,
    computation: ([, binding]) => draftOf(binding),
  });
  readonly isDirty = computed(() => !isSameJson(requestOf(this.draft()), requestOf(draftOf(this.base()))));
  protected readonly request = computed((): BindingDraft => ({
    ...requestOf(this.draft()),
    resourceId: this.resourceId(),
    bindingId: this.base()?.id,
  }));

  protected readonly resource = new Loaded(
    (signal) =>
      readExact<ResourceDetail>(this.api.open('getResource', { params: { id: this.resourceId() }, signal })),
    ['agents', 'resources'],
  );
  protected readonly preview = new Loaded(
    (signal) => previewAfterPause(this.api, this.bot.id(), this.request(), signal),
    ['bindings', 'resources'],
  );
  private readonly latest = new Loaded(
    async (signal) => {
      const id = this.base()?.id;
      return id ? this.api.call('getBinding', { params: { id }, signal }) : undefined;
    },
    ['bindings'],
  );

  /** Someone else's newer version. */
  protected readonly theirs = computed(() => {
    const latest = this.latest.value();
    return latest && latest.version > (this.base()?.version ?? Infinity) && !this.action.isBusy()
      ? latest
      : undefined;
  });
  protected readonly isRemoved = computed(() => {
    const error = this.latest.error();
    return this.base() !== undefined && error instanceof ApiError && error.code === 'NOT_FOUND';
  });
  protected readonly dimensions = computed(() => {
    const resource = this.resource.value();
    return resource ? dimensionsOf(this.draft(), resource) : [];
  });
  protected readonly problems = computed(() => this.preview.value()?.problems ?? []);
  protected readonly prefixProblem = computed(() => this.problems().find(({ field }) => field === 'prefix'));
  protected readonly prefixErrors = { isErrorState: (): boolean => this.prefixProblem() !== undefined };
  protected readonly names = computed(() =>
    (this.preview.value()?.tools ?? []).filter(({ allowed }) => allowed).map(({ calledAs }) => calledAs),
  );
  protected readonly unlimited = computed(() => someNames(this.preview.value()?.unrestricted ?? []));
  protected readonly summary = computed(() => {
    const preview = this.preview.value();
    if (!preview) return '';
    const open = this.dimensions().filter((name) => !this.limitOn(name).isLimited);
    const tools = `Allows ${this.names().length} of ${count(preview.tools.length, 'tool')}.`;
    return open.length > 0 ? `${tools} Unrestricted: ${someNames(open)}.` : tools;
  });

  protected limitOn(dimension: string): Limit {
    return this.draft().limits.get(dimension) ?? UNRESTRICTED;
  }

  protected setLimit(dimension: string, limit: Limit): void {
    this.draft.update((draft) => ({ ...draft, limits: new Map(draft.limits).set(dimension, limit) }));
    this.action.error.set(undefined);
  }

  protected setCredentials(credentials: Binding['credentials']): void {
    this.draft.update((draft) => ({ ...draft, credentials }));
    this.action.error.set(undefined);
  }

  protected setPrefix(prefix: string): void {
    this.draft.update((draft) => ({ ...draft, prefix }));
    this.action.error.set(undefined);
  }

  /** Settles a conflict: the next save replaces `base`, or makes a new binding. */
  protected continueFrom(base: Binding | undefined, draft: 'keep' | 'discard'): void {
    this.base.set(base);
    if (draft === 'discard') this.draft.set(draftOf(base));
    this.action.error.set(undefined);
    this.element.querySelector<HTMLElement>('.save')?.focus();
  }

  protected holdPage(event: Event): void {
    if (this.isDirty()) event.preventDefault();
  }

  protected save(): Promise<void> {
    return this.action.run(async () => {
      const [draft, base, id] = [this.draft(), this.base(), this.bot.id()];
      // The preview on screen may trail the typing, and the question about the shell must be about what is saved.
      const preview = await this.api.call('previewBinding', { params: { id }, body: this.request() });
      this.preview.value.set(preview);
      if (preview.problems.length > 0) {
        afterNextRender(() => this.focusFirstProblem(), { injector: this.injector });
        throw new Error('Not saved. Correct the marked fields first.');
      }
      if (preview.grantsUnconfinedShell && !(await this.confirmShell())) return;
      this.base.set(await this.send(id, base, requestOf(draft)));
      this.toasts.say('The binding is saved, and applies at once.');
      // Whatever was typed meanwhile is still to be saved.
      if (this.draft() !== draft) return;
      this.draft.set(draftOf(this.base()));
      this.saved.emit();
    });
  }

  private async send(id: string, base: Binding | undefined, limits: object): Promise<Binding> {
    if (!base) {
      return this.api.call('createBinding', {
        params: { id },
        body: { ...limits, resourceId: this.resourceId() },
      });
    }
    try {
      const body = { ...limits, version: base.version };
      return await this.api.call('changeBinding', { params: { id, bindingId: base.id }, body });
    } catch (error) {
      this.latest.reload();
      throw error;
    }
  }

  private focusFirstProblem(): void {
    this.element
      .querySelector<HTMLElement>('.limits .mat-form-field-invalid :is(input, textarea, select)')
      ?.focus();
  }

  private confirmShell(): Promise<boolean> {
    return this.dialogs.confirm({
      title: `Give ${this.bot().name} an unconfined shell?`,
      consequences: [
        "Commands on this machine are not confined: they have its owner's whole account.",
        "They can read and change all of that account's files, the agent's key among them, whatever the limit on paths.",
        'A limit on commands narrows this only a little, since programs such as git and npm can run any code.',
      ],
      confirm: 'Grant the shell',
    });
  }
}

import { Component, input } from '@angular/core';
import type { Resource } from '#common/contracts';

/** The start of a source's failure, to go under its name in a list. */
@Component({
  selector: 'gh-failure-line',
  template: `{{ resource().failure }}`,
  host: { class: 'gh-muted' },
  styles: `
    :host {
      display: -webkit-box;
      max-width: 52ch;
      overflow: hidden;
      -webkit-box-orient: vertical;
      -webkit-line-clamp: 2;
    }
  `,
})
export class FailureLine {
  readonly resource = input.required<Resource>();
}

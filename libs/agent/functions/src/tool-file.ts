import { statSync } from 'node:fs';
import { attempt } from '#agent/access';
import { stampOf } from './discovery.js';
import type { RunnerOptions } from './options.js';
import { FunctionRunner } from './runner.js';

/** A file of tools, and the state of all the code that it was loaded from. */
export class ToolFile {
  readonly runner: FunctionRunner;
  readonly path: string;
  readonly label: string;
  private readonly stamps = new Map<string, string>();
  private loadedAt = 0;

  constructor(options: RunnerOptions) {
    this.path = options.file;
    this.label = options.label;
    this.runner = new FunctionRunner({
      ...options,
      onImport: (path): void => {
        if (this.stamps.has(path)) return;
        // It may have been saved after the child read it.
        const changedAt = attempt(() => statSync(path).ctimeMs) ?? 0;
        const isFresh = changedAt > this.loadedAt && changedAt <= Date.now();
        this.stamps.set(path, isFresh ? 'unknown' : stampOf(path));
        options.onImport?.(path);
      },
    });
  }

  get dependencies(): string[] {
    return [...this.stamps.keys()];
  }

  get isStale(): boolean {
    return this.stamps.size === 0 || [...this.stamps].some(([path, stamp]) => stampOf(path) !== stamp);
  }

  load(): Promise<void> {
    this.loadedAt = Date.now();
    this.stamps.clear();
    this.stamps.set(this.path, stampOf(this.path));
    return this.runner.load();
  }
}

import type { Access, Machine } from '#agent/access';
import { type Provider, requireOutOfReach, type Result } from '#agent/builtins';
import { buildEnvironment } from '#agent/processes';
import { findBrowser } from './find-browser.js';
import type { Sessions } from './sessions.js';
import type { Settings } from './settings.js';
import { type Action, type Browsing, browserTools, type Caller } from './tools.js';

/** Offers the tools, and loads what drives a browser only when one of them is called. */
export class BrowserProvider implements Provider, Browsing {
  readonly tools = browserTools(this);
  private loaded: Promise<Sessions> | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly machine: Machine,
  ) {}

  find(): string {
    const { home } = this.machine.settings.host;
    return findBrowser(this.settings.path, buildEnvironment(home, []), home);
  }

  async tryOut(): Promise<void> {
    const program = this.find();
    await (await this.sessions()).tryOut(program);
  }

  async open(url: URL, access: Access, caller: Caller): Promise<Result> {
    const program = this.find();
    requireOutOfReach(program, access);
    return (await this.sessions()).open(program, url, access, caller);
  }

  async act(caller: Caller, action: Action): Promise<Result> {
    return (await this.sessions()).act(caller, action);
  }

  async leave(caller: Caller): Promise<void> {
    await (await this.loaded)?.leave(caller);
  }

  async close(): Promise<void> {
    await (await this.loaded)?.close();
  }

  private sessions(): Promise<Sessions> {
    return (this.loaded ??= import('./sessions.js').then(
      ({ Sessions }) => new Sessions(this.settings, this.machine),
    ));
  }
}

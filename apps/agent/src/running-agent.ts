import { hostname } from 'node:os';
import { Protection } from '#agent/access';
import { type FinalReason, Link } from '#agent/link';
import { SourceSet } from '#agent/sources';
import { envFileOf } from './agent-files.js';
import { planSources, thisHost } from './plans.js';
import { ProtectedPaths } from './protected-paths.js';
import { Reporter } from './reporter.js';
import type { Recorder } from './run-record.js';
import { loadSettings, type Settings } from './settings.js';
import { log, logProblem } from './terminal.js';
import { stampOf, watchFiles } from './watch.js';

/** How long the agent holds back for its sources, so that it usually comes online with all its tools. */
const FIRST_OFFER_MS = 5000;

/** Only a backstop: the server ends each call at its own timeout. */
const REDIAL_DRAIN_MS = 60 * 60_000;

/** Keeps the sources and the link in step with the settings file. */
export class RunningAgent {
  private readonly paths: ProtectedPaths;
  /** One for the agent's life, since sources that a reload leaves alone hold on to it. */
  private readonly protection: Protection;
  private readonly sources = new SourceSet({
    changed: () => {
      this.reporter.sourcesChanged();
      this.link?.register();
    },
    warn: (message) => logProblem(`Warning: ${message}`),
  });
  private readonly reporter: Reporter;
  private readonly files: string[];
  private readonly firstStamp: string;
  private settings: Settings;
  private link: Link | undefined;
  private stopping = false;
  private stopWaiting: (() => void) | undefined;

  constructor(
    private readonly configFile: string,
    private readonly version: string,
    recorder: Recorder,
  ) {
    this.reporter = new Reporter(this.sources, recorder);
    this.files = [configFile, envFileOf(configFile)];
    this.firstStamp = stampOf(this.files);
    this.settings = loadSettings(configFile);
    this.paths = new ProtectedPaths(configFile);
    this.protection = new Protection(() => this.paths.hidden, this.paths.readOnly);
  }

  async run(): Promise<FinalReason | 'stopped'> {
    const unwatch = watchFiles(this.files, this.firstStamp, () => this.reload());
    try {
      this.announce();
      const opened = this.apply(this.settings);
      await new Promise<void>((resolve) => {
        this.stopWaiting = resolve;
        setTimeout(resolve, FIRST_OFFER_MS);
        void opened.then(resolve);
      });
      return await this.stayConnected();
    } finally {
      unwatch();
      await this.sources.close();
    }
  }

  /** Takes no more calls, and cuts off those that still run after `limitMs`. */
  stopWithin(limitMs: number): void {
    this.stopping = true;
    this.reporter.stopping();
    this.stopWaiting?.();
    this.link?.drain(limitMs);
    // The link may be draining already, for a redial and with a longer limit.
    setTimeout(() => this.link?.stop(), limitMs);
  }

  private async stayConnected(): Promise<FinalReason | 'stopped'> {
    while (!this.stopping) {
      const { route } = this.settings;
      this.reporter.dialling(route.url);
      this.link = new Link({
        ...route,
        host: { ...thisHost(), version: this.version, hostname: hostname(), arch: process.arch },
        sources: this.sources,
        onEvent: (event) => {
          if (event.type === 'welcome') this.paths.hide(event.protectedPaths);
          this.reporter.report(event);
        },
      });
      const reason = await this.link.run();
      // The refusal of a key that has been replaced since is no reason to stop.
      if (reason !== 'stopped' && isSameRoute(route, this.settings.route)) return reason;
    }
    return 'stopped';
  }

  private announce(): void {
    const { url, proxy } = this.settings.route;
    log(`gatehouse-agent ${this.version} is dialling ${url}${proxy ? ` through ${proxy.host}` : ''}`);
  }

  private apply(settings: Settings): Promise<void> {
    const plans = planSources(settings.config, this.protection);
    this.settings = settings;
    this.reporter.applied(settings.config);
    return this.sources.apply(plans);
  }

  private reload(): void {
    if (this.stopping) return;
    const { route } = this.settings;
    try {
      this.protection.refresh();
      void this.apply(loadSettings(this.configFile));
    } catch (error) {
      this.reporter.reloadFailed((error as Error).message);
      return;
    }
    log(`Reloaded ${this.configFile}`);
    if (isSameRoute(route, this.settings.route)) return;
    log(`The way to the server has changed. Dialling ${this.settings.route.url} once running calls finish.`);
    this.link?.drain(REDIAL_DRAIN_MS);
  }
}

const isSameRoute = (a: Settings['route'], b: Settings['route']): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

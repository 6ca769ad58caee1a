import type { AgentConfig } from '#agent/config';
import type { Ending, FinalReason, LinkEvent } from '#agent/link';
import { nameOf, type Offering } from '#agent/sources';
import { type Recorder, stateOfSource } from './run-record.js';
import { log, logProblem } from './terminal.js';

export const CONNECTED = 'Connected to ';

const TOOLS_NAMED = 100;

export const FINAL_MESSAGES: Record<FinalReason, string> = {
  revoked:
    'The server does not accept this key: it is wrong or was revoked (regenerated, or its agent was deleted). ' +
    'Get a new key from an admin, and run the install command again or put it in agent.yaml.',
  replaced:
    'Replaced by a newer agent process with the same key, so this one stops. ' +
    'To run both, give each its own agent and key.',
  incompatible:
    'The server speaks another version of the link protocol. Run its install command again to get the matching agent.',
};

/** Puts into words what happens to the link, the sources and the settings. */
export class Reporter {
  private url = '';
  private agentName = '';
  private connected = false;
  private isStopping = false;
  private lastProblem = '';
  private lastTools = '';
  /** What has been said and still holds, so that a source which fails at every retry is named once. */
  private sourceWarnings = new Set<string>();
  private serverWarnings = new Set<string>();
  private failing = new Set<string>();

  constructor(
    private readonly sources: Offering,
    private readonly recorder: Recorder,
  ) {}

  dialling(url: string): void {
    this.url = url;
    this.connected = false;
    this.lastProblem = '';
    this.recorder.update({ link: 'connecting', url, cause: undefined });
  }

  stopping(): void {
    this.isStopping = true;
    this.recorder.update({ link: 'stopping' });
  }

  report(event: LinkEvent): void {
    switch (event.type) {
      case 'welcome':
        this.agentName = event.agentName;
        break;
      case 'registered':
        this.registered(event.skipped);
        break;
      case 'retrying':
        this.retrying(event.ending);
        break;
      case 'sourceFailed':
        logProblem(`The tool ${event.tool} failed unexpectedly: ${String(event.error)}`);
        break;
    }
  }

  sourcesChanged(): void {
    const { offers } = this.sources;
    this.recorder.update({ sources: offers.map(stateOfSource) });
    const warnings = offers.flatMap(({ label, failure, skipped = [] }) => [
      ...(failure ? [`${label} is down: ${failure}`] : []),
      ...skipped.map(({ name, reason }) => `${label} leaves out ${name}: ${reason}`),
    ]);
    // A source that is down says nothing of its tools, and will leave out the same ones when it is back.
    const dormant = [...this.sourceWarnings].filter((warning) =>
      offers.some(({ label, failure }) => failure && warning.startsWith(`${label} leaves out `)),
    );
    this.sourceWarnings = warnOfNew([...warnings, ...dormant], this.sourceWarnings);
    for (const { source, label, failure } of offers)
      if (!failure && this.failing.has(source)) log(`${label} works again.`);
    this.failing = new Set(offers.filter(({ failure }) => failure).map(({ source }) => source));
  }

  applied({ name, warnings }: AgentConfig): void {
    this.recorder.update({ name, configError: undefined });
    for (const warning of warnings) logProblem(`Warning: ${warning}`);
  }

  reloadFailed(cause: string): void {
    this.recorder.update({ configError: cause });
    for (const line of cause.split('\n')) logProblem(`Warning: the earlier settings stay in force: ${line}`);
  }

  private registered(skipped: { source: string; name: string; reason: string }[]): void {
    if (this.isStopping) return;
    this.recorder.update({ link: 'connected', nameOnServer: this.agentName, cause: undefined });
    const names = this.sources.offers.flatMap((offer) =>
      offer.tools
        .map(nameOf)
        .filter((name) => !skipped.some((tool) => tool.source === offer.source && tool.name === name)),
    );
    const more = names.length > TOOLS_NAMED ? ` and ${names.length - TOOLS_NAMED} more` : '';
    const tools = `Tools: ${names.slice(0, TOOLS_NAMED).join(', ') || 'none'}${more}`;
    if (!this.connected) log(`${CONNECTED}${this.url} as "${this.agentName}". ${tools}`);
    else if (tools !== this.lastTools) log(tools);
    this.connected = true;
    this.lastProblem = '';
    this.lastTools = tools;
    const warnings = skipped.map(({ name, reason }) => `the server left out ${name}: ${reason}`);
    this.serverWarnings = warnOfNew(warnings, this.serverWarnings);
  }

  /** A cause is told once, or a night without a network would fill the log. */
  private retrying({ reason, detail }: Ending): void {
    this.recorder.update({ link: reason === 'disabled' ? reason : 'connecting', cause: detail });
    const problem =
      reason === 'disabled'
        ? 'This agent is disabled. Waiting for an admin to enable it.'
        : `${this.connected ? 'Lost the link' : 'Cannot connect'} to ${this.url}: ${detail.replace(/\.$/, '')}. Retrying.`;
    if (problem !== this.lastProblem) logProblem(problem);
    this.lastProblem = problem;
    this.connected = false;
  }
}

function warnOfNew(warnings: string[], known: Set<string>): Set<string> {
  const current = new Set(warnings);
  for (const warning of current)
    if (!known.has(warning)) logProblem(`Warning: ${warning.trim().replace(/\s*\n\s*/g, ' | ')}`);
  return current;
}

import type { Ending, FinalReason, LinkEvent } from '#agent/link';
import { nameOf, type Offering } from '#agent/sources';
import { log, logProblem } from './terminal.js';

export const CONNECTED = 'Connected to ';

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

/** Puts the link's events into words. */
export class Reporter {
  private agentName = '';
  private connected = false;
  private lastProblem = '';

  constructor(
    private readonly url: string,
    private readonly sources: Offering,
  ) {}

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

  private registered(skipped: { source: string; name: string; reason: string }[]): void {
    this.connected = true;
    this.lastProblem = '';
    const tools = this.sources.offers.flatMap((offer) =>
      offer.tools
        .map(nameOf)
        .filter((name) => !skipped.some((tool) => tool.source === offer.source && tool.name === name)),
    );
    log(`${CONNECTED}${this.url} as "${this.agentName}". Tools: ${tools.join(', ') || 'none'}`);
    for (const { name, reason } of skipped) logProblem(`Warning: the server left out ${name}: ${reason}`);
  }

  /** A cause is told once, or a night without a network would fill the log. */
  private retrying({ reason, detail }: Ending): void {
    const problem =
      reason === 'disabled'
        ? 'This agent is disabled. Waiting for an admin to enable it.'
        : `${this.connected ? 'Lost the link' : 'Cannot connect'} to ${this.url}: ${detail.replace(/\.$/, '')}. Retrying.`;
    if (problem !== this.lastProblem) logProblem(problem);
    this.lastProblem = problem;
    this.connected = false;
  }
}

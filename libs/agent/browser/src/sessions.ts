import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Access, Machine } from '#agent/access';
import { Gate, type Result, ToolFailure } from '#agent/builtins';
import { buildEnvironment } from '#agent/processes';
import { Refusal } from '#agent/sources';
import type { Limits } from '#common/policy';
import { type Chromium, startChromium } from './chromium.js';
import { Reach, withoutBrackets } from './reach.js';
import { Session } from './session.js';
import type { Settings } from './settings.js';
import { ignore } from './tabs.js';
import { type Action, type Caller, NO_PAGE } from './tools.js';

/** One bot's place in the browser. It lasts while the bot has a session or a call. */
interface Seat {
  turns: Gate;
  calls: number;
  open?: { session: Promise<Session>; limits: Limits } | undefined;
  idle?: NodeJS.Timeout;
}

/** One browser, which runs for as long as some bot has a session in it. */
export class Sessions {
  private readonly seats = new Map<string, Seat>();
  private chromium: Promise<Chromium> | undefined;
  private readonly ending = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(
    private readonly settings: Settings,
    private readonly machine: Machine,
  ) {}

  async tryOut(program: string): Promise<void> {
    await this.running(program);
    this.endIfUnused();
  }

  open(program: string, url: URL, access: Access, caller: Caller): Promise<Result> {
    const { limits } = caller;
    const reach = new Reach(access, [limits, this.machine.settings.ownerLimits]);
    reach.requireHost(
      withoutBrackets(url.hostname),
      Number(url.port || (url.protocol === 'http:' ? 80 : 443)),
    );
    return this.inTurn(caller, (seat) => {
      if (!seat.open) {
        this.requireRoom();
        const session = this.running(program).then(({ browser }) => Session.start(browser, reach));
        seat.open = { session, limits };
        session.catch(() => {
          if (seat.open?.session === session) this.endSession(seat);
        });
      }
      return this.perform(seat, caller.signal, (session) => session.open(url.href));
    });
  }

  act(caller: Caller, action: Action): Promise<Result> {
    return this.inTurn(caller, (seat) => this.perform(seat, caller.signal, action));
  }

  leave(caller: Caller): Promise<void> {
    return this.inTurn(caller, (seat) => {
      this.endSession(seat);
      return Promise.resolve();
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.endAll();
    await Promise.all(this.ending);
  }

  private requireRoom(): void {
    if (this.isClosed)
      throw new Refusal('AGENT_NOT_CONNECTED', 'The agent is stopping. Try again when it is back.');
    const { max_bots: most } = this.settings;
    if ([...this.seats.values()].filter((seat) => seat.open).length >= most)
      throw new Refusal(
        'RATE_LIMITED',
        `The browser is in use by as many bots as it may be (${most}). Try again later.`,
      );
  }

  /** A bot's calls share a page, so they take turns. */
  private async inTurn<Value>(
    { bot, limits, signal }: Caller,
    job: (seat: Seat) => Promise<Value>,
  ): Promise<Value> {
    const seat = this.seats.get(bot) ?? { turns: new Gate(1, 'browser calls'), calls: 0 };
    this.seats.set(bot, seat);
    seat.calls++;
    clearTimeout(seat.idle);
    try {
      return await seat.turns.run(signal, () => {
        // What was opened under other limits, be they older or another binding's, is not this call's to use.
        if (!isDeepStrictEqual(seat.open?.limits, limits)) this.endSession(seat);
        return job(seat);
      });
    } finally {
      if (--seat.calls === 0) this.whenIdle(bot, seat);
    }
  }

  /** An action cannot be stopped halfway, so a cancel closes the page. The cookies stay. */
  private async perform(seat: Seat, signal: AbortSignal, action: Action): Promise<Result> {
    if (!seat.open) throw new ToolFailure(NO_PAGE);
    const session = await seat.open.session;
    signal.throwIfAborted();
    const done = new AbortController();
    const cancelled = once(signal, 'abort', { signal: done.signal }).then((): never => {
      session.closePages();
      throw signal.reason as Error;
    });
    try {
      return await Promise.race([session.perform(action), cancelled]);
    } finally {
      done.abort();
    }
  }

  private whenIdle(bot: string, seat: Seat): void {
    const vacate = (): void => {
      this.endSession(seat);
      this.seats.delete(bot);
      this.endIfUnused();
    };
    if (seat.open) seat.idle = setTimeout(vacate, this.settings.idle_seconds * 1000).unref();
    else vacate();
  }

  private running(program: string): Promise<Chromium> {
    if (this.chromium) return this.chromium;
    const { settings, protection } = this.machine;
    const chromium = startChromium(program, buildEnvironment(settings.host.home, []), protection);
    const onGone = (): void => {
      if (this.chromium === chromium) this.endAll();
    };
    void chromium.then(({ browser }) => browser.once('disconnected', onGone), onGone);
    return (this.chromium = chromium);
  }

  private endSession(seat: Seat): void {
    this.awaitAtClose(seat.open?.session.then((session) => session.close()));
    seat.open = undefined;
  }

  private endIfUnused(): void {
    if (this.seats.size === 0) this.endAll();
  }

  private endAll(): void {
    for (const seat of this.seats.values()) this.endSession(seat);
    this.awaitAtClose(this.chromium?.then((chromium) => chromium.end()));
    this.chromium = undefined;
  }

  private awaitAtClose(work: Promise<void> | undefined): void {
    if (!work) return;
    const ended: Promise<unknown> = work.catch(ignore).then(() => this.ending.delete(ended));
    this.ending.add(ended);
  }
}

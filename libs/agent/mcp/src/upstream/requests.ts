import { Interrupted, type Progress, RESULT_TOO_LARGE } from '#agent/sources';
import { InFlight, LINK_LIMITS } from '#common/protocol';
import { elementsOf, type Members, membersOf, textOf, valueOf } from '#common/json-text';

/** The SDK's client counts its own requests from 0. Some servers keep an id in 32 bits. */
const FIRST_ID = 1_000_000_000;
const LAST_ID = 2 ** 31 - 1;

/** A result, and the message around it. */
export const MESSAGE_BYTES = LINK_LIMITS.resultBytes + 4096;

const ID_AT_START = /^\s*\{(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,)?\s*"id"\s*:\s*(\d+)/;
const ID_AT_END = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/** The server answered, but with no result that can be passed on. */
export class Failed extends Error {
  constructor(
    message: string,
    readonly code?: unknown,
  ) {
    super(message);
  }
}

/** The server cannot have acted on the request, so it may be sent again on a new connection. */
export class Undelivered extends Error {}

export const tooLarge = (): Failed => new Failed(RESULT_TOO_LARGE);

export interface Request {
  method: string;
  /** The members of `params` as JSON text, with no braces. */
  params: string;
  /** Progress starts it again. */
  timeoutMs?: number;
  onProgress?: (progress: Progress) => void;
  /** What revision 2026-07-28 repeats in HTTP headers. */
  mirror?: { name: string; headers: Record<string, string> };
}

export interface Carrier {
  send(id: number, message: string, request: Request): void;
  /** Nobody waits for this answer any more. */
  abandon(id: number, request: Request): void;
}

export class Pending {
  readonly answer: Promise<string>;
  resolve!: (result: string) => void;
  reject!: (error: Error) => void;
  deadline = Infinity;

  constructor(
    readonly id: number,
    readonly request: Request,
  ) {
    this.answer = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }
}

/** The requests that bypass the SDK's client, which would round their numbers and cost more than a whole call. */
export class Requests {
  /** The members that each request's `_meta` must have, as JSON text. */
  envelope = '';
  onIdle: (() => void) | undefined;
  private readonly pending = new InFlight<number, Pending>();
  private nextId = FIRST_ID;
  /** One timer serves all deadlines. */
  private timer: NodeJS.Timeout | undefined;
  private timerDue = Infinity;
  private isEnded = false;

  constructor(private readonly carrier: Carrier) {}

  get ids(): number[] {
    return this.pending.keys();
  }

  has(id: number): boolean {
    return this.pending.has(id);
  }

  whenSettled(id: number, react: () => void): void {
    this.pending.get(id)?.answer.then(react, react);
  }

  send(request: Request): Pending {
    const id = this.nextId;
    this.nextId = id === LAST_ID ? FIRST_ID : id + 1;
    const pending = new Pending(id, request);
    if (this.isEnded) {
      pending.reject(new Undelivered('The connection has ended.'));
      return pending;
    }
    this.pending.set(id, pending);
    this.extend(pending);
    const meta = request.onProgress ? joined(this.envelope, `"progressToken":${id}`) : this.envelope;
    const params = joined(request.params, meta && `"_meta":{${meta}}`);
    const message = `{"jsonrpc":"2.0","id":${id},"method":"${request.method}","params":{${params}}}`;
    this.carrier.send(id, message, request);
    return pending;
  }

  /** Gives up on a request, and tells the server so. */
  abandon(id: number, error: Error): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    this.carrier.abandon(id, pending.request);
    this.fail(id, error);
  }

  fail(id: number, error: Error): void {
    this.take(id)?.reject(error);
  }

  /** Fails those that wait, and any later ones. */
  end(error: Error): void {
    this.isEnded = true;
    clearTimeout(this.timer);
    for (const id of this.ids) this.fail(id, error);
  }

  /** Takes what concerns these requests out of a message or a batch, and gives the other messages to `pass`. */
  receive(json: string, pass: (message: string) => void): void {
    const members = membersOf(json);
    if (members) {
      if (!this.claim(members)) pass(json);
      return;
    }
    for (const message of elementsOf(json) ?? [json]) {
      const inner = membersOf(message);
      if (!inner || !this.claim(inner)) pass(message);
    }
  }

  /** Fails the request whose answer was too large to keep, which the two ends of that answer name. */
  receiveOverlong(start: string, end: string): void {
    this.fail(Number((ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1]), tooLarge());
  }

  private claim(message: Members): boolean {
    const method = message.get('method');
    if (method !== undefined) return textOf(method) === 'notifications/progress' && this.progress(message);
    const id = numberOf(message.get('id'));
    if (!(id >= FIRST_ID)) return false;
    const result = message.get('result');
    const error = message.get('error');
    if (error !== undefined && error !== 'null') this.fail(id, failureOf(error));
    else if (result !== undefined) this.take(id)?.resolve(result);
    else return false;
    return true;
  }

  private progress(message: Members): boolean {
    const params = message.get('params') ?? '';
    const id = numberOf(membersOf(params)?.get('progressToken'));
    const pending = this.pending.get(id);
    if (pending) {
      this.extend(pending);
      pending.request.onProgress?.((valueOf(params) ?? {}) as Progress);
    }
    return id >= FIRST_ID;
  }

  private take(id: number): Pending | undefined {
    const pending = this.pending.get(id);
    this.pending.delete(id);
    if (this.pending.size === 0) this.onIdle?.();
    return pending;
  }

  private extend(pending: Pending): void {
    const { timeoutMs } = pending.request;
    if (timeoutMs === undefined) return;
    pending.deadline = performance.now() + timeoutMs;
    this.wakeBy(pending.deadline);
  }

  private wakeBy(due: number): void {
    if (due >= this.timerDue) return;
    clearTimeout(this.timer);
    this.timerDue = due;
    this.timer = setTimeout(() => this.expire(), due - performance.now()).unref();
  }

  private expire(): void {
    this.timerDue = Infinity;
    const now = performance.now();
    for (const { id, deadline, request } of this.pending.values()) {
      const message = `The MCP server gave no answer within ${(request.timeoutMs ?? 0) / 1000} s.`;
      if (deadline <= now) this.abandon(id, new Interrupted('timeout', message));
      else this.wakeBy(deadline);
    }
  }
}

const joined = (first: string, second: string): string =>
  first && second ? `${first},${second}` : first || second;

/** Some servers give a number back as a string. */
const numberOf = (json: string | undefined): number => Number(textOf(json) ?? json);

function failureOf(json: string): Failed {
  const error = membersOf(json);
  const code = valueOf(error?.get('code') ?? '');
  const parts = [textOf(error?.get('message')) ?? json, error?.get('data')?.replace(/^(?:null|"")$/, '')];
  return new Failed(`MCP error ${String(code)}: ${parts.filter(Boolean).join(' ')}`, code);
}

import { type FrameOf, InFlight } from '#common/protocol';

/** How a dispatched call ended. */
export type CallEnd =
  | { kind: 'result'; json: string }
  | { kind: 'refused'; refusal: FrameOf<'refused'> }
  | { kind: 'interrupted'; interruption: FrameOf<'interrupted'> }
  | { kind: 'timeout' | 'cancelled' | 'lost' };

export type Progress = FrameOf<'progress'>;

/** The caller's way to give a call up. An AbortController would cost each call several microseconds. */
export class Cancellation {
  isRequested = false;
  private listener: (() => void) | undefined;

  /** A method, because V8 puts a closure that is assigned straight to a property in the old generation. */
  onRequest(listener: () => void): void {
    this.listener = listener;
  }

  request(): void {
    this.isRequested = true;
    this.listener?.();
  }
}

interface Pending {
  resolve: (end: CallEnd) => void;
  timer: NodeJS.Timeout;
  onProgress: ((progress: Progress) => void) | undefined;
}

/** The calls that one link has sent and that have not ended. Each ends exactly once. */
export class PendingCalls {
  private readonly calls = new InFlight<number, Pending>();
  private lastId = 0;

  constructor(private readonly stopTool: (id: number) => void) {}

  get size(): number {
    return this.calls.size;
  }

  start(
    send: (id: number) => void,
    timeoutMs: number,
    cancellation: Cancellation,
    onProgress: Pending['onProgress'],
  ): Promise<CallEnd> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      this.calls.set(id, {
        resolve,
        timer: setTimeout(() => this.giveUp(id, 'timeout'), timeoutMs),
        onProgress,
      });
      cancellation.onRequest(() => this.giveUp(id, 'cancelled'));
      send(id);
    });
  }

  /** False if no such call waits: an answer may cross a cancel on the wire. */
  end(id: number, end: CallEnd): boolean {
    const call = this.calls.get(id);
    if (!call) return false;
    this.calls.delete(id);
    clearTimeout(call.timer);
    call.resolve(end);
    return true;
  }

  report(progress: Progress): void {
    this.calls.get(progress.id)?.onProgress?.(progress);
  }

  loseAll(): void {
    for (const id of this.calls.keys()) this.end(id, { kind: 'lost' });
  }

  private giveUp(id: number, kind: 'timeout' | 'cancelled'): void {
    if (this.end(id, { kind })) this.stopTool(id);
  }
}

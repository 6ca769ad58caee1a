import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { AuditAction, ChangeNotice, Topic } from '#common/contracts';
import { AuditNews } from '#server/audit';
import { ApiError, type EventStream } from '#server/core';
import { Links } from '#server/gateway';

const NOTICE_INTERVAL_MS = 500;
const RECHECK_INTERVAL_MS = 60_000;
const STREAMS_PER_WORKSPACE = 1000;

type Subject<Action> = Action extends `${infer Noun}.${string}` ? Noun : never;

/** What each kind of event changes, besides the log. A binding shows its resource's state, and its bot's name. */
const TOPICS: Record<Subject<AuditAction>, Topic[]> = {
  tool: [],
  access: [],
  audit: [],
  auth: ['members'],
  workspace: ['members'],
  invitation: ['members'],
  member: ['members', 'tokens'],
  token: ['tokens'],
  agent: ['agents', 'resources', 'bindings'],
  resource: ['agents', 'resources', 'bindings', 'credentials'],
  bot: ['bots', 'bindings', 'credentials'],
  binding: ['bindings', 'credentials'],
  credential: ['credentials', 'bindings'],
};

interface Watcher {
  stream: EventStream;
  /** Ends the stream if its caller would no longer be admitted. */
  recheck(): void;
}

interface Audience {
  watchers: Set<Watcher>;
  pending: Set<Topic>;
}

/** Tells open consoles what to read again. It names topics and carries no data, so it costs little during a flood. */
@Injectable()
export class ChangeFeed implements OnModuleDestroy {
  /** By workspace. */
  private readonly audiences = new Map<string, Audience>();

  constructor(news: AuditNews, links: Links) {
    news.committed.listen((events) => {
      if (this.audiences.size === 0) return;
      for (const { caller, action } of events) {
        this.announce(caller.workspaceId, ['audit', ...TOPICS[action.split('.')[0] as Subject<AuditAction>]]);
      }
    });
    news.rolledUp.listen((workspaceId) => this.announce(workspaceId, ['audit']));
    links.changed.listen((link) => this.announce(link.workspaceId, TOPICS.agent));
  }

  onModuleDestroy(): void {
    for (const { watchers } of this.audiences.values()) for (const { stream } of watchers) stream.end();
  }

  watch(workspaceId: string, open: () => EventStream, admit: () => Promise<unknown>): void {
    const audience = this.audiences.get(workspaceId) ?? { watchers: new Set(), pending: new Set() };
    if (audience.watchers.size >= STREAMS_PER_WORKSPACE) {
      throw new ApiError(
        'RATE_LIMITED',
        `This workspace has ${STREAMS_PER_WORKSPACE} streams open. Close some.`,
        10,
      );
    }
    const stream = open();
    const watcher = { stream, recheck: (): void => void admit().catch(() => stream.end()) };
    const timer = setInterval(watcher.recheck, RECHECK_INTERVAL_MS);
    this.audiences.set(workspaceId, audience);
    audience.watchers.add(watcher);
    stream.onClose(() => {
      clearInterval(timer);
      audience.watchers.delete(watcher);
      if (audience.watchers.size === 0) this.audiences.delete(workspaceId);
    });
    stream.send(notice([]));
  }

  private announce(workspaceId: string, topics: Topic[]): void {
    const audience = this.audiences.get(workspaceId);
    if (!audience) return;
    if (audience.pending.size === 0) setTimeout(() => flush(audience), NOTICE_INTERVAL_MS).unref();
    for (const topic of topics) audience.pending.add(topic);
  }
}

function notice(topics: Topic[]): string {
  return JSON.stringify({ topics } satisfies ChangeNotice);
}

function flush({ watchers, pending }: Audience): void {
  for (const watcher of watchers) {
    watcher.stream.send(notice([...pending]));
    if (pending.has('members') || pending.has('tokens')) watcher.recheck();
  }
  pending.clear();
}

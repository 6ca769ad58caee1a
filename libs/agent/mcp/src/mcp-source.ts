import { stripVTControlCharacters } from 'node:util';
import type { Machine } from '#agent/access';
import { Blanker, Interrupted, notOffered, Refusal, toolError } from '#agent/sources';
import type { Progress, Source, SourceEvents, ToolCall } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import { type Catalogue, CatalogueReader } from './catalogue.js';
import type { Tool } from './definitions.js';
import { mirrorHeaders } from './mirror.js';
import { forEveryRevision } from './results.js';
import type { ServerSettings } from './settings/server-settings.js';
import { Supervisor } from './supervisor.js';
import type { Connection } from './upstream/connection.js';
import type { ConnectFailure } from './upstream/connector.js';
import { Failed, type Request, Undelivered } from './upstream/requests.js';

const CAUSE_CHARACTERS = 1000;
const OUTPUT_CHARACTERS = 2000;
const NO_ARGUMENTS = {};

const isDown = (): Refusal =>
  new Refusal('AGENT_NOT_CONNECTED', 'The MCP server is not running. Try again shortly, or tell its owner.');

/** One MCP server, as a resource. */
export class McpSource implements Source {
  offer: OfferedResource;
  private tools = new Map<string, Tool>();
  private readonly supervisor: Supervisor;
  private readonly results: Blanker;
  private readonly diagnostics: Blanker;
  private readonly reported = new Set<string>();

  constructor(
    private readonly resource: OfferedResource,
    private readonly settings: ServerSettings,
    private readonly machine: Machine,
    private readonly events: SourceEvents,
  ) {
    const { certain, possible } = settings.secrets;
    this.offer = resource;
    this.results = new Blanker(certain);
    this.diagnostics = new Blanker([...certain, ...possible]);
    this.supervisor = new Supervisor(
      settings,
      new CatalogueReader(settings, machine, this.results.withoutWords()),
      {
        listed: (catalogue): void => this.list(catalogue),
        down: (failure): void => this.fail(this.describe(failure)),
        stumbled: (failure): void => events.warn(`${resource.label}: ${this.describe(failure)}`),
      },
    );
  }

  async open(): Promise<this> {
    await this.supervisor.start();
    return this;
  }

  async call(call: ToolCall): Promise<string> {
    const { supervisor } = this;
    let mayHaveRun: Interrupted | undefined;
    for (let wasUndelivered = false; ;) {
      if (!supervisor.connection && this.offer.failure === undefined) await supervisor.comeback();
      const { connection } = supervisor;
      let tool;
      try {
        if (!connection || call.isCancelled) throw isDown();
        tool = this.tools.get(call.tool);
        if (!tool) throw notOffered();
        this.machine.accessFor(call.limits).requireCall(tool, NO_ARGUMENTS);
        return this.results.json(forEveryRevision(await this.send(connection, tool, call), tool.isWrapped));
      } catch (error) {
        if (error instanceof Failed) return toolError(this.results.text(error.message));
        const isLost = error instanceof Interrupted && error.reason === 'lost';
        if (error instanceof Undelivered && !wasUndelivered) wasUndelivered = true;
        else if (isLost && tool?.isIdempotent && !mayHaveRun && !call.isCancelled) mayHaveRun = error;
        // A refusal of the second try must not say that the first did not run.
        else if (error instanceof Interrupted) throw error;
        else throw mayHaveRun ?? (error instanceof Undelivered ? isDown() : error);
      }
    }
  }

  close(): Promise<void> {
    return this.supervisor.stop();
  }

  private send({ requests, isStateless }: Connection, tool: Tool, call: ToolCall): Promise<string> {
    const { timeoutMs, target } = this.settings;
    const { argumentsJson } = call;
    const request: Request = { method: 'tools/call', params: tool.paramsStart + argumentsJson, timeoutMs };
    // Progress also keeps a call from timing out, whether or not its caller listens.
    if (call.onProgress || timeoutMs) request.onProgress = (progress): void => this.report(call, progress);
    if (isStateless && target.transport !== 'stdio')
      request.mirror = { name: tool.name, headers: mirrorHeaders(tool.mirrored, argumentsJson) };
    this.supervisor.wasCalled = true;
    const { id, answer } = requests.send(request);
    call.onCancel = (): void => requests.abandon(id, new Interrupted('lost', 'The call was cancelled.'));
    return answer;
  }

  private report(call: ToolCall, { progress, total, message }: Progress): void {
    call.onProgress?.({
      progress,
      total,
      message: typeof message === 'string' ? this.results.text(message) : undefined,
    });
  }

  private list({ tools, skipped, unmatched }: Catalogue): void {
    this.tools = tools;
    for (const pattern of unmatched.filter((each) => !this.reported.has(each))) {
      this.reported.add(pattern);
      this.events.warn(`${this.resource.label} has no tool that matches "${pattern}".`);
    }
    this.offer = {
      ...this.resource,
      tools: [...tools.values()].map(({ definition }) => ({ definition })),
      skipped,
    };
    this.events.changed();
  }

  /** Each new text is stored and logged, so one that differs only in times and process ids does not count. */
  private fail(failure: string): void {
    const gist = (text = ''): string => text.replace(/[\da-f]*\d[\da-f]*/gi, '');
    if (gist(failure) === gist(this.offer.failure)) return;
    this.offer = { ...this.resource, failure };
    this.events.changed();
  }

  /** Blanks before it cuts, or the cut could leave half of a secret. */
  private describe({ message, output }: ConnectFailure): string {
    const clean = (text: string): string =>
      this.diagnostics.text(stripVTControlCharacters(text)).replace(/[^\P{Cc}\n\t]/gu, '');
    const cause = clean(message).slice(0, CAUSE_CHARACTERS);
    return output ? `${cause} Its last output:\n${clean(output).slice(-OUTPUT_CHARACTERS)}` : cause;
  }
}

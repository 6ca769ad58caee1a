// The program that runs one TypeScript or JavaScript file of tools, as a child of the agent.
import { Socket } from 'node:net';
import { inspect } from 'node:util';
import { LineSplitter } from '#agent/processes';
import type { Limits } from '#common/policy';
import type { Context } from '#sdk/typescript';
import { type CallHeader, splitLine, type Start } from '../wire.js';
import { type HostedTool, toolsOf } from './declare.js';
import { errorResult, parseArguments, resultOf } from './json.js';
import { importFile } from './loader.js';
import { part } from './parts.js';

const PROGRESS_BACKLOG_BYTES = 1024 * 1024;
const { ToolError } = part('gatehouse');
const channel = new Socket({ fd: 4 });
const tools = new Map<string, HostedTool>();
const running = new Map<number, Call>();
let start: Start;
let hidden: string[] = [];

/** At once and not in batches, since the next function may block this process for long. */
function send(verb: string, id: number, body = ''): void {
  channel.write(`${verb}\t${id}\t${body}\n`);
}

/** Without the frames of Node and of this program, which tell the author nothing. */
function traceOf(error: unknown): string {
  return inspect(error, { depth: 1, maxStringLength: null })
    .split('\n')
    .filter(
      (line) =>
        !/^\s+at /.test(line) || line.endsWith('{') || !(/[ (]node:/.test(line) || line.includes(__dirname)),
    )
    .join('\n');
}

class Call implements Context {
  readonly settings = start.settings;
  readonly #header: CallHeader;
  readonly #id: number;
  readonly #limitsJson: string;
  #controller: AbortController | undefined;
  #allows: Context['allows'] | undefined;

  constructor(id: number, header: CallHeader, limitsJson: string) {
    this.#id = id;
    this.#header = header;
    this.#limitsJson = limitsJson;
  }

  static cancel(call: Call): void {
    (call.#controller ??= new AbortController()).abort();
  }

  get signal(): AbortSignal {
    return (this.#controller ??= new AbortController()).signal;
  }

  get credentials(): Context['credentials'] {
    return this.#header.credentials ?? {};
  }

  readonly progress: Context['progress'] = (progress, total, message) => {
    if (this.#header.progress && channel.writableLength < PROGRESS_BACKLOG_BYTES)
      send('progress', this.#id, JSON.stringify({ progress, total, message }));
  };

  readonly allows: Context['allows'] = (dimension, value) => {
    this.#allows ??= part('policy').allowsWithin(
      start.machine,
      hidden,
      JSON.parse(this.#limitsJson) as Limits,
      this.#header.tool,
    );
    return this.#allows(dimension, value);
  };
}

async function run(
  id: number,
  [headerJson = '', argumentsJson = '', limitsJson = '']: string[],
): Promise<void> {
  const header = JSON.parse(headerJson) as CallHeader;
  const call = new Call(id, header, limitsJson);
  running.set(id, call);
  try {
    const value = tools.get(header.tool)?.run(parseArguments(argumentsJson), header.checked, call);
    send('result', id, resultOf(typeof value === 'object' ? await Promise.resolve(value) : value));
  } catch (error) {
    if (error instanceof ToolError) send('result', id, errorResult(error.message));
    else send('threw', id, JSON.stringify(traceOf(error)));
  }
  running.delete(id);
}

async function load(): Promise<void> {
  try {
    const exports = await importFile(start.file, (path) => send('imported', 0, JSON.stringify(path)));
    const all = toolsOf(exports, start.file);
    for (const tool of all) tools.set(tool.name, tool);
    send('ready', 0, JSON.stringify(all.map((tool) => tool.declared)));
    // One function's forgotten promise must not end the calls of the others.
    process.on('unhandledRejection', (error) => console.error(`Unhandled rejection: ${traceOf(error)}`));
  } catch (error) {
    const trace = error instanceof Error ? traceOf(error).replace(/\n?.* \{\n(?: {2}.*\n)+\}$/, '') : '';
    send('failed', 0, JSON.stringify(trace || String(error)));
  }
}

function receive(line: string): void {
  const [verb, id, ...bodies] = splitLine(line);
  if (verb === 'call') void run(id, bodies);
  else if (verb === 'hidden') hidden = JSON.parse(bodies[0] ?? '') as string[];
  else if (verb === 'cancel') {
    send('heard', id);
    const call = running.get(id);
    if (call) Call.cancel(call);
  } else if (verb === 'start') {
    start = JSON.parse(bodies[0] ?? '') as Start;
    void load();
  }
}

const lines = new LineSplitter(Infinity, { onLine: receive, onOverlong: (): void => undefined });
channel.on('data', (chunk: Buffer) => lines.add(chunk));
channel.on('error', () => process.exit());
channel.on('close', () => process.exit());

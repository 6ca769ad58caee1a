// An MCP server with no SDK, which does what real ones have been seen to do. It handles JSON as text where digits
// matter. With `stdio` as its first argument it runs as a program; `answer` also serves the tests' HTTP servers.
import { Buffer } from 'node:buffer';
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';

const tool = (name, more = '') => `{"name":"${name}","inputSchema":{"type":"object"}${more}}`;
const text = (value) => JSON.stringify({ content: [{ type: 'text', text: value }] });

export const RICH_TOOL =
  '{"name":"rich","inputSchema":{"$schema":"http://json-schema.org/draft-07/schema#","type":"object",' +
  '"$defs":{"id":{"type":"integer","maximum":7960607143101464576}},' +
  '"properties":{"id":{"$ref":"#/$defs/id"},"tag":{"type":"string","format":"unheard-of"}},' +
  '"oneOf":[{"required":["id"]},{"required":["tag"]}]},' +
  '"outputSchema":{"type":"object","required":["total"]},"x-vendor":[true]}';

const pages = [
  ['notes:create', 'n'.repeat(90), 'search', 'hidden', 'mirror', 'large', 'hang', 'steps'].map((name) =>
    tool(name),
  ),
  [
    RICH_TOOL,
    '{"name":"broken","inputSchema":{"type":"object","required":7}}',
    tool('odd', ',"description":7'),
    '7',
  ],
  ['grow', 'ask', 'crash', 'declared', 'environment', 'swell', 'spin', 'refuse'].map((name) => tool(name)),
  [tool('hinted', ',"description":null,"annotations":{"idempotentHint":true}')],
];

export const cancelled = [];
const replies = new Map();

/** Gives the JSON text of the result, or never. `peer` has `send(text)`, and `crash()` to end as a lost server does. */
async function call(message, line, peer) {
  const { name, arguments: args, _meta } = message.params;
  const notify = (method, params) => peer.send(JSON.stringify({ jsonrpc: '2.0', method, params }));
  if (args.journal) appendFileSync(args.journal, `${name}\n`);
  if (args.crashes && readFileSync(args.journal, 'utf8').split('\n').length - 1 <= args.crashes)
    return peer.crash();
  switch (name) {
    case 'mirror':
      return `{"content":[${JSON.stringify({ type: 'text', text: line })}],"structuredContent":{"id":7960607143101464576,"ratio":1.0,"text":"a\u2028报告"}}`;
    case 'large':
      return text('报'.repeat(args.bytes / 3));
    case 'rich':
      return '{"content":[{"type":"text","text":"No such ledger"}],"isError":true}';
    case 'hang':
      return new Promise(() => undefined);
    case 'steps':
      for (let progress = 1; progress <= args.count; progress++) {
        notify('notifications/progress', {
          progressToken: _meta?.progressToken,
          progress,
          message: args.label,
        });
        await sleep(args.pause ?? 0);
      }
      return text(args.label);
    case 'grow':
      pages[3].push(tool(args.name));
      notify('notifications/tools/list_changed');
      return text('grown');
    case 'ask': {
      const asked = ['ping', 'unheard/of'].map((method, id) => {
        peer.send(JSON.stringify({ jsonrpc: '2.0', id, method }));
        return new Promise((resolve) => replies.set(id, resolve));
      });
      return text(JSON.stringify(await Promise.all(asked)));
    }
    case 'environment':
      return text(JSON.stringify({ env: process.env, cwd: process.cwd(), pid: process.pid, cancelled }));
    case 'swell':
      spawn(process.execPath, ['-e', 'globalThis.kept = Buffer.alloc(400e6, 1); setInterval(() => {}, 1e3)']);
      return new Promise(() => undefined);
    case 'spin':
      for (;;);
    case 'refuse':
      throw new Error(`Bad token ${process.env.API_TOKEN}`);
    default:
      return text(`${name} of ${process.env.WHO}`);
  }
}

/** Gives the text of the response, if the message needs one. */
export async function answer(line, peer) {
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (method === 'notifications/cancelled') cancelled.push(params.requestId);
  if (!method) replies.get(id)(message);
  if (!method || id === undefined) return undefined;
  const result = (json) => `{"result":${json},"jsonrpc":"2.0","id":${JSON.stringify(id)}}`;
  const error = (code, cause) => JSON.stringify({ jsonrpc: '2.0', id, error: { code, message: cause } });
  if (method === 'initialize') {
    const serverInfo = { name: 'awkward', version: '1' };
    const capabilities = { tools: { listChanged: true } };
    return result(JSON.stringify({ protocolVersion: peer.revision, capabilities, serverInfo }));
  }
  if (method === 'tools/list') {
    const page = Number(params.cursor ?? 0);
    const next = page + 1 < pages.length ? page + 1 : process.env.LOOP;
    return result(`{"tools":[${pages[page].join(',')}]${next ? `,"nextCursor":"${next}"` : ''}}`);
  }
  if (method !== 'tools/call') return error(-32601, 'Method not found');
  return call(message, line, peer).then(result, (thrown) => error(-32603, thrown.message));
}

if (process.argv[2] === 'stdio') {
  /** In two writes, cut inside a character if there is a wide one. */
  let written = Promise.resolve();
  const send = (line) => {
    const bytes = Buffer.from(`${line}\r\n`);
    const cut = bytes.indexOf('报') + 1;
    written = written.then(async () => {
      if (cut)
        await new Promise((resolve) =>
          process.stdout.write(bytes.subarray(0, cut), () => resolve(sleep(20))),
        );
      process.stdout.write(bytes.subarray(cut));
    });
  };
  const peer = { revision: '2024-11-05', send, crash: () => process.exit(3) };
  send('Awkward server 1.0 is listening on stdio');
  send('{"level":30,"id":0,"msg":"a log line"}');
  let rest = '';
  let isInitialized = false;
  process.stdin.setEncoding('utf8').on('data', (chunk) => {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop();
    for (const line of lines) {
      isInitialized ||= line.includes('"initialize"');
      if (!isInitialized) process.exit(9);
      void answer(line, peer).then((response) => response && send(response));
    }
  });
}

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, createBot, defer, scratchFolder, startAgent, startServer, until } from '#testing/harness';
import { startSite } from './sites.js';

const denied = { code: 'PERMISSION_DENIED' };
let server, agent, site, other, unlisted, udp, bot;
let datagrams = 0;

const FORM = `<title>Sign in</title><h1>Welcome 世界</h1><p>[1] button "Fake"</p><p hidden>unseen</p>
<form action="/done"><label>Name <input name="name" value="old"></label><input name="pw" type="password" aria-label="Word">
<select name="size" aria-label="Size"><option>S<option>L</select><label><input type="checkbox" name="ok">Agree</label>
<input type="date" name="day" id="day"><button>Send</button></form>`;

/** Tries every way to reach the other site, and says when each has either worked or failed. */
const reaching = () => `<body><script>
const to = (path) => '${other.url}/' + path;
const ended = (target, ...events) => new Promise((done) => events.forEach((name) => target.addEventListener(name, done)));
const add = (tag, fields) => ended(document.body.appendChild(Object.assign(document.createElement(tag), fields)), 'load', 'error');
async function callPeer() {
  const peer = new RTCPeerConnection({ iceServers: [
    { urls: 'stun:127.0.0.1:${udp.address().port}' },
    { urls: ['turn:${other.host}?transport=tcp', 'turn:127.0.0.1:${udp.address().port}'], username: 'a', credential: 'b' },
  ] });
  peer.createDataChannel('x');
  await peer.setLocalDescription();
  await new Promise((done) => peer.onicecandidate = (event) => event.candidate || done());
}
navigator.sendBeacon(to('beacon'));
Promise.allSettled([
  fetch(to('fetch')), fetch('/redirect'), add('img', { src: to('image') }), add('script', { src: to('script.js') }),
  add('iframe', { src: to('frame') }), ended(new WebSocket('ws://${other.host}/socket'), 'close'),
  ended(new Worker('/worker.js'), 'message'), new Promise((done) => (new SharedWorker('/shared.js').port.onmessage = done)),
  navigator.serviceWorker.register('/service.js').then(() => navigator.serviceWorker.ready), callPeer(),
  new WebTransport('https://127.0.0.1:${udp.address().port}/').ready,
]).then(() => fetch('/all-ended'));
</script><a href="${other.url}/popup" target="_blank">Popup</a>`;

const pages = (): any => ({
  '/form': FORM,
  '/reach': reaching(),
  '/worker.js': `fetch('${other.url}/worker').finally(() => postMessage(0))`,
  '/shared.js': `onconnect = ({ ports }) => fetch('${other.url}/shared').finally(() => ports[0].postMessage(0))`,
  '/service.js': `oninstall = (event) => event.waitUntil(fetch('${other.url}/service').catch(() => 0))`,
  '/redirect': [302, { location: `${other.url}/redirected` }],
  '/to-unlisted': [302, { location: unlisted.url }],
  '/to-file': [302, { location: `file://${agent.home}/diary` }],
  '/article': `<p>Some <b>bold</b> words<table><tr><th>Name<th>Age<tr><td><a href="/ada">Ada</a><td>36</table>
    <ol><li>First</ol><pre>if a:\n  b</pre><p aria-hidden="true">unseen</p><div onclick="this.textContent = 'Pressed'">Press</div>`,
  '/login': [200, { 'set-cookie': 'who=me', 'content-type': 'text/html' }],
  '/missing': [404, { 'content-type': 'text/html' }],
  '/download': [200, { 'content-disposition': 'attachment; filename=saved.txt' }],
  '/long': `${Array.from({ length: 900 }, (_, line) => `<p>This is line number ${line} of many`).join('')}`,
  '/framed': `<iframe src="http://localhost:${site.host.split(':')[1]}/ask"></iframe>`,
  '/ask': `<button onclick="this.textContent = confirm('Sure?') ? 'Deleted' : 'Kept'">Delete</button>`,
  '/local': `<a id="file" href="file://${agent.home}/diary">File</a><iframe src="file://${agent.home}/diary"></iframe>
    <a id="save" href="/download">Save</a><input type="file"><a id="mail" href="mailto:a@example.com">Mail</a>`,
  '/spin': `<button onclick="navigator.sendBeacon('/spinning'); for (;;);">Spin</button>`,
});

const botWith = (limits, on = agent) => createBot(server, [{ resourceId: on.resource.id, ...limits }]);
const use = async (tool, args = {}, caller = bot) =>
  (await caller.call(`browser_${tool}`, args)).content.map((block) => block.text).join('\n');
const open = (path, caller = bot) => use('open', { url: site.url + path }, caller);
const refOf = (text, label) => Number(new RegExp(`^\\[(\\d+)\\] ${label}`, 'm').exec(text)![1]);

/** Whatever a test's bot is allowed, the owner keeps the browser to this file's own sites. */
async function agentWith(browser = {}) {
  const temporary = scratchFolder();
  const bin = scratchFolder();
  for (const name of ['xdg-open', 'xdg-email'])
    writeFileSync(join(bin, name), `#!/bin/sh\n: > ${bin}/handed-over`, { mode: 0o755 });
  const hosts = [site.host, site.host.replace('127.0.0.1', 'localhost'), other.host];
  const started = await startAgent(server, {
    config: { builtins: { browser: true }, browser, policy: { hosts } },
    env: { TMPDIR: temporary, PATH: `${bin}:${process.env.PATH}` },
  });
  return Object.assign(started, { temporary, bin });
}

/** The command lines of the processes that use an agent's scratch profile. */
function browserOf({ temporary }) {
  const read = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc')
    .map(read)
    .filter((line) => line.includes(`--user-data-dir=${temporary}`));
}
const untilGone = (of) =>
  until('the browser is gone', () => browserOf(of).length + readdirSync(of.temporary).length === 0);

beforeAll(async () => {
  [server, site, other, unlisted] = await Promise.all([
    startServer(),
    startSite(pages),
    startSite(),
    startSite(),
  ]);
  udp = createSocket('udp4').on('message', () => datagrams++);
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  defer(() => udp.close());
  agent = await agentWith();
  writeFileSync(join(agent.home, 'diary'), 'private text');
  bot = await botWith({ hosts: [site.host, 'localhost'] });
});
afterAll(cleanUp);

it('starts the browser at first use, with no debugging port', async () => {
  expect(await use('read')).toContain('no page is open');
  expect(browserOf(agent)).toEqual([]);
  expect(await open('/missing')).toContain('status 404');
  expect(browserOf(agent).join()).toContain('--remote-debugging-pipe');
  expect(browserOf(agent).join()).not.toContain('--remote-debugging-port');
});

it('fills in and sends a form, and keeps the password out of results and the log', async () => {
  const page = await open('/form');
  expect(page).toMatch(/^Title: Sign in\nURL: .*\n\n# heading "Welcome 世界"\n\\\[1\] button "Fake"\n/);
  expect(page).not.toMatch(/unseen|Blocked/);
  expect(await use('type', { ref: refOf(page, 'textbox "Name'), text: 'Zoë' })).toContain('value="Zoë"');
  await use('click', { ref: refOf(page, 'option "L"') });
  expect(await use('click', { ref: refOf(page, 'checkbox') })).toContain('checkbox "Agree" checked');
  await use('type', { selector: '#day', text: '2030-12-31' });
  expect(await use('type', { ref: refOf(page, 'button'), text: 'x' })).toContain('not a field');
  const sent = await use('type', { ref: refOf(page, 'textbox "Word"'), text: 'horse staple!', submit: true });
  expect(site.requests).toContain('/done?name=Zo%C3%AB&pw=horse+staple%21&size=L&ok=on&day=2030-12-31');
  expect(sent).toContain('pw=[redacted]&');
  expect(await use('click', { ref: refOf(page, 'button') })).toContain('is not on the page now');

  const { items } = await server.admin.call('listAudit', { query: { tool: 'browser_type' } });
  const records = await Promise.all(
    items.map(({ id }) => server.admin.call('getAuditItem', { params: { id } })),
  );
  expect(JSON.stringify(records)).toContain('Zoë');
  expect(JSON.stringify(records)).not.toContain('horse');
});

it('keeps the shape of sentences, tables, lists and code', async () => {
  expect(
    (await open('/article'))
      .replace(/\[\d+\]/, '[n]')
      .split('\n')
      .slice(3),
  ).toEqual([
    'Some bold words',
    '# table',
    '| Name | Age',
    `| [n] link "Ada" ${site.url}/ada | 36`,
    '1. First',
    'if a:',
    '  b',
    'Press',
  ]);
  expect(await use('click', { selector: 'text/Press' })).toContain('Pressed');
});

it('reads a long page in parts, and takes pictures of a bounded size', async () => {
  const first = await open('/long');
  expect(first.length).toBeLessThan(6500);
  const [, last, offset] = /number (\d+) of many\n\n.*offset (\d+)/.exec(first)!;
  expect(await use('read', { offset: Number(offset) })).toContain(
    `\n\nThis is line number ${Number(last) + 1} `,
  );
  for (const [full_page, height] of [
    [false, 800],
    [true, 8000],
  ]) {
    const png = Buffer.from((await bot.call('browser_screenshot', { full_page })).content[0].data, 'base64');
    expect([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([
      'PNG',
      1280,
      height,
    ]);
  }
});

it("clicks in another site's frame, and confirms only when asked to", async () => {
  const ref = refOf(await open('/framed'), 'button');
  expect(await use('click', { ref })).toMatch(/"Kept".*dismissed: "Sure\?"/s);
  expect(await use('click', { ref, accept_dialog: true })).toContain('"Deleted"');
});

it('reaches no local file or program, and saves nothing', async () => {
  const unlimited = await botWith({});
  for (const url of [
    `file://${agent.home}/diary`,
    'chrome://version',
    'javascript:1',
    `view-source:${site.url}`,
    site.host,
  ])
    await expect(use('open', { url }, unlimited)).rejects.toMatchObject({
      code: expect.stringMatching(/INVALID_PARAM|DENIED/),
    });
  expect(await open('/to-file')).toContain('ERR_UNSAFE_REDIRECT');
  expect(await open('/download')).toContain('files are not downloaded');
  await open('/local');
  // First, since Chromium takes a moment to hand a link over.
  await use('click', { selector: '#mail' });
  expect(await use('click', { selector: 'input' })).toContain('Files cannot be chosen');
  for (const selector of ['#file', '#save'])
    expect(await use('click', { selector })).toMatch(/^URL: .*\/local$/m);
  expect(await use('read')).not.toContain('private text');
  expect(readdirSync(agent.temporary, { recursive: true }).join()).not.toMatch(/saved|crdownload/);
  expect(existsSync(join(agent.bin, 'handed-over'))).toBe(false);
  await expect(
    unlimited.call('list_directory', { path: join(agent.temporary, readdirSync(agent.temporary)[0]) }),
  ).rejects.toMatchObject(denied);
});

describe('hosts', () => {
  async function tryEveryWay(caller) {
    site.requests.length = 0;
    const page = await open('/reach', caller);
    await until('the page has tried all', () => site.requests.includes('/all-ended'));
    return [page, await use('click', { selector: 'a' }, caller), await open('/redirect', caller)];
  }

  it('lets nothing reach a site that the binding leaves out', async () => {
    await expect(use('open', { url: other.url })).rejects.toMatchObject(denied);
    for (const result of await tryEveryWay(bot))
      expect(result).toContain(`Blocked: "${other.host}" is not allowed`);
    expect([other.connections, datagrams]).toEqual([0, 0]);
  });

  it('lets all of that but UDP reach a site that it allows', async () => {
    const [, popup] = await tryEveryWay(await botWith({}));
    expect(popup).toContain(`URL: ${other.url}/popup`);
    const ways = 'beacon fetch redirected image script.js frame socket worker shared service popup'.split(
      ' ',
    );
    expect(other.requests).toEqual(expect.arrayContaining([...ways.map((way) => `/${way}`), 'not http']));
    expect(datagrams).toBe(0);
  });

  it("holds an unlimited bot to the owner's", async () => {
    const unlimited = await botWith({});
    await expect(use('open', { url: unlisted.url }, unlimited)).rejects.toMatchObject(denied);
    expect(await open('/to-unlisted', unlimited)).toContain("Blocked: The machine's owner");
    expect(unlisted.connections).toBe(0);
  });
});

it('shares no cookies between bots, or between the bindings of one', async () => {
  const resourceId = agent.resource.id;
  const double = await createBot(server, [
    { resourceId, hosts: [other.host, site.host] },
    { resourceId, hosts: [site.host], prefix: 'narrow' },
  ]);
  await open('/login', double);
  expect(await open('/', double)).toContain('Cookies: who=me');
  expect(await open('/')).toContain('Cookies: none');
  const narrow = async (tool, args) => (await double.call(`narrow_browser_${tool}`, args)).content[0].text;
  expect(await narrow('read', {})).toContain('no page is open');
  expect(await narrow('open', { url: site.url })).toContain('Cookies: none');
  expect(await narrow('open', { url: `${site.url}/redirect` })).toContain('Blocked');
});

it('goes on after a call is cancelled on a page that hangs', async () => {
  await open('/login');
  await open('/spin');
  const cancel = new AbortController();
  const clicked = fetch(`${server.url}/v1/tools/browser_click/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${bot.key}`, 'content-type': 'application/json' },
    body: '{"arguments": {"selector": "button"}}',
    signal: cancel.signal,
  }).catch(() => undefined);
  await until('the page hangs', () => site.requests.includes('/spinning'));
  cancel.abort();
  await clicked;
  expect(await open('/')).toContain('Cookies: who=me');
});

it('serves only so many bots, and ends the browser when they are idle', async () => {
  const small = await agentWith({ max_bots: 1, idle_seconds: 1 });
  const [first, second] = [await botWith({}, small), await botWith({}, small)];
  await open('/', first);
  await expect(open('/', second)).rejects.toMatchObject({ code: 'RATE_LIMITED' });
  await untilGone(small);
  expect(await open('/', second)).toContain('Cookies: none');
  await use('close', {}, second);
  await untilGone(small);
});

it('leaves no process or profile when the agent is killed', async () => {
  expect(browserOf(agent)).not.toEqual([]);
  await agent.stop('SIGKILL');
  await untilGone(agent);
});

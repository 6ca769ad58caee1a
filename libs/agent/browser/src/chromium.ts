import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Browser } from 'puppeteer-core/internal/api/Browser.js';
// The package's own entry point would bring its downloader and a second protocol, at three times the size.
import { _connectToCdpBrowser } from 'puppeteer-core/internal/cdp/BrowserConnector.js';
import type { ConnectionTransport } from 'puppeteer-core/internal/common/ConnectionTransport.js';
import type { Protection } from '#agent/access';
import { Cleanup, MiB, Unusable } from '#agent/builtins';
import { type Environment, findProgram, LineSplitter } from '#agent/processes';

export const VIEWPORT = { width: 1280, height: 800 };
const MAX_MESSAGE_BYTES = 64 * MiB;
const ANSWER_TIMEOUT_MS = 30_000;
const IS_ROOT = process.getuid?.() === 0;

/** Each context has a proxy of its own. These leave no way round it, and the browser itself no way out at all. */
const NO_OTHER_NETWORK = [
  '--proxy-server=socks5://nowhere.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
];

const UNWANTED_FEATURES = [
  ...['AutofillServerCommunication', 'OptimizationHints', 'Translate', 'NetworkTimeServiceQuerying'],
  ...['MediaRouter', 'DialMediaRouteProvider', 'WebRtcHideLocalIpsWithMdns'],
  ...['HttpsUpgrades', 'HttpsFirstBalancedModeAutoEnable', 'BackForwardCache'],
];

const FLAGS = [
  ...['--headless', '--remote-debugging-pipe', '--no-startup-window', '--no-first-run', '--mute-audio'],
  ...[
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-extensions',
  ],
  ...[
    '--disable-component-extensions-with-background-pages',
    '--disable-default-apps',
    '--disable-domain-reliability',
  ],
  ...[
    '--disable-breakpad',
    '--disable-crash-reporter',
    '--disable-client-side-phishing-detection',
    '--no-pings',
  ],
  ...[
    '--password-store=basic',
    '--use-mock-keychain',
    '--deny-permission-prompts',
    '--disable-dev-shm-usage',
  ],
  ...['--disable-backgrounding-occluded-windows', '--disable-renderer-backgrounding', '--hide-scrollbars'],
  `--disable-features=${UNWANTED_FEATURES.join(',')}`,
  ...NO_OTHER_NETWORK,
  // Chromium does not start as root with its sandbox on.
  ...(IS_ROOT ? ['--no-sandbox'] : []),
];

/** `$told` is the browser's process group. A process that is being killed may still write a last file. */
const END =
  'kill -KILL "-$told"; command -p rm -rf -- "$1" || { command -p sleep 1; command -p rm -rf -- "$1"; }';

/** Chromium hands links such as `mailto:` to these programs, so it is given some that do nothing. */
function environmentIn(folder: string, env: Environment): Environment {
  const stubs = join(folder, 'bin');
  mkdirSync(stubs);
  for (const name of ['xdg-open', 'xdg-email'])
    symlinkSync(findProgram('true', env) ?? '/usr/bin/true', join(stubs, name));
  return { ...env, HOME: folder, TMPDIR: folder, PATH: [stubs, env['PATH']].join(delimiter) };
}

/** Messages end in a NUL. A page decides how long some of them are, so the agent holds only so much of one. */
function transportOver(input: Duplex, output: Duplex): ConnectionTransport {
  const transport: ConnectionTransport = {
    send: (message) => void input.write(`${message}\0`),
    close: () => input.end(),
  };
  // Puppeteer counts on a turn of the event loop for each message.
  const deliver = (message: string): void => void setImmediate(() => transport.onmessage?.(message));
  const messages = new LineSplitter(MAX_MESSAGE_BYTES, {
    onLine: deliver,
    onOverlong(start, end) {
      const id = /^\{"id":(\d+)/.exec(start)?.[1];
      const sessionId = /"sessionId":"(\w+)"\}$/.exec(end)?.[1];
      if (id)
        deliver(JSON.stringify({ id: Number(id), sessionId, error: { message: 'the page is too large' } }));
    },
  });
  output.on('data', (chunk: Buffer) => {
    for (let end = -1; (end = chunk.indexOf(0, end + 1)) >= 0;) chunk.write('\n', end);
    messages.add(chunk);
  });
  output.on('close', () => setImmediate(() => transport.onclose?.()));
  return transport;
}

export interface Chromium {
  browser: Browser;
  /** Kills it and removes its profile. Also done when it crashes, or the agent dies. */
  end(): Promise<void>;
}

export async function startChromium(
  program: string,
  env: Environment,
  protection: Protection,
): Promise<Chromium> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gh-')));
  // A bot that could write there could have the browser load code.
  protection.hidden.add(folder);
  const cleanup = new Cleanup(END, [folder], env);
  const end = async (): Promise<void> => {
    await cleanup.run();
    protection.hidden.delete(folder);
  };
  let complaints = '';
  try {
    const child = spawn(program, [...FLAGS, `--user-data-dir=${join(folder, 'profile')}`], {
      cwd: folder,
      env: environmentIn(folder, env),
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    child.on('error', (error) => (complaints = error.message)).on('exit', () => void end());
    cleanup.tell(String(child.pid ?? ''));
    const [, , stderr, input, output] = child.stdio as unknown as [null, null, Duplex, Duplex, Duplex];
    for (const stream of [stderr, input, output]) stream.on('error', () => undefined);
    stderr.on('data', (chunk: Buffer) => (complaints = (complaints + chunk.toString()).slice(-4096)));
    const browser = await _connectToCdpBrowser(transportOver(input, output), '', {
      defaultViewport: VIEWPORT,
      downloadBehavior: { policy: 'deny' },
      issuesEnabled: false,
      protocolTimeout: ANSWER_TIMEOUT_MS,
    });
    return { browser, end };
  } catch {
    await end();
    const cause = /^.*FATAL.*$/m.exec(complaints)?.[0] ?? complaints.trim().split('\n').at(-1);
    const remedy = /sandbox/i.test(cause ?? '')
      ? "Let it use user namespaces, or install your distribution's build."
      : 'Mend it, or name another as browser.path in agent.yaml.';
    throw new Unusable(
      `${program} does not start: ${cause?.slice(0, 400) || 'it gave no reason'}\n${remedy}`,
    );
  }
}

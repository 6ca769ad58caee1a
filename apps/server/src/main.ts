import 'reflect-metadata';
import { mkdirSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { startPrivatePostgres } from '#host/postgres';
import { announceServerUrl, makeLink } from '#host/signing';
import {
  DatabaseAddress,
  Gates,
  hostOf,
  Installation,
  isLoopback,
  Log,
  openDatabase,
  type ServeOptions,
  ServerCertificate,
  Settings,
} from '#server/core';
import { Members } from '#server/identity';
import { createApp } from './app.js';
import { listen } from './listen.js';
import { SCHEMA } from './schema.js';

/** Runs the server until a signal stops it. The first signal lets calls finish, and the second ends it at once. */
export async function serve(options: ServeOptions): Promise<void> {
  // After a few quiet seconds V8 would shrink the heap and drop optimised code, which slows the next burst of calls.
  setFlagsFromString('--memory-reducer-gc-count=0');
  // Left to itself it gives so small a heap little room, and a few large results then cost a full collection.
  setFlagsFromString('--heap-growing-percent=200');
  const stopRequested = new Promise<void>((resolve) => {
    let firstAt: number | undefined;
    const onSignal = (): void => {
      // One Ctrl-C arrives twice under npm or npx: from the terminal, and again from npm.
      firstAt ??= performance.now();
      if (performance.now() - firstAt > 500) process.exit(1);
      resolve();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  });
  const started = new AsyncDisposableStack();
  try {
    await start(new Settings(options, process.env), started);
    await stopRequested;
  } catch (error) {
    process.stderr.write(`Gatehouse cannot start. ${(error as Error).message}\n`);
    process.exitCode = 1;
  }
  await started.disposeAsync();
}

async function start(settings: Settings, started: AsyncDisposableStack): Promise<void> {
  const { dataDir } = settings;
  const log = new Log(settings.logLevel);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const certificate = started.use(await ServerCertificate.open(settings, log));

  let { databaseUrl } = settings;
  if (!databaseUrl) {
    const postgres = await startPrivatePostgres({ dataDir, warn: (message) => log.warn(message) });
    started.defer(() => postgres.stop());
    settings.protectedPaths.push(postgres.socketDir);
    databaseUrl = postgres.url;
  }
  const address = new DatabaseAddress(databaseUrl);
  const database = await openDatabase(address, SCHEMA, log);
  started.defer(() => database.destroy());
  const installation = await Installation.open(database, dataDir);

  const foundation = { settings, log, gates: new Gates(), address, database, installation, certificate };
  const app = await createApp(foundation);
  started.defer(() => app.close());
  const url = await listen(app, foundation);
  settings.publicUrl ||= url;
  const fingerprint = certificate?.isPinned ? certificate.fingerprint : undefined;
  announceServerUrl(dataDir, settings.publicUrl, fingerprint);
  if (certificate && !certificate.covers(hostOf(settings.publicUrl)))
    log.warn(
      `The TLS certificate is not for ${hostOf(settings.publicUrl)}. Set GATEHOUSE_PUBLIC_URL to an address that it is for.`,
    );
  if (!certificate && !isLoopback(settings.host) && !settings.publicUrl.startsWith('https:'))
    log.warn('TLS is off, so keys, passwords and results cross the network unencrypted.');

  const lines = [`Gatehouse is listening on ${url}`];
  if (settings.publicUrl !== url) lines.push(`Its public address is ${settings.publicUrl}`);
  lines.push(`Its data folder is ${dataDir}`);
  if (certificate && fingerprint) {
    lines.push(
      `Its fingerprint, which agents and the CLI pin, is ${fingerprint}`,
      'A browser that warns of its certificate should show this SHA-256 for it:',
      `  ${certificate.leaf.fingerprint256}`,
    );
  }
  if (await app.get(Members).isSetupNeeded()) {
    const link = makeLink(settings.publicUrl, installation.signingKey, { purpose: 'setup' });
    lines.push('', 'Open this one-time link in a browser to create the first admin:', `  ${link}`);
  }
  process.stdout.write(`${lines.join('\n')}\n`);
}

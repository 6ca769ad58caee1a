import type { Command } from 'commander';
import { defaultDataDir } from '#host/locations';
import type { LinkPurpose } from '#host/signing';
import { clientFor } from '../api/connect.js';
import { launchServer, type ServeOptions } from '../serve/launch.js';
import { endOnOutputError, note, show } from '../terminal/output.js';
import { examples } from './options.js';

interface DataDirOptions {
  dataDir?: string;
}

const DATA_DIR_OPTION = [
  '--data-dir <dir>',
  "the server's data folder (default: GATEHOUSE_DATA_DIR, else your user's data directory)",
] as const;

export function addServerCommands(program: Command): void {
  program
    .command('serve')
    .description('Run the server')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <number>', 'the port to listen on (default: 8420)')
    .option(...DATA_DIR_OPTION)
    .option(
      '--tls <on|off>',
      'off is for use behind a proxy (default: on beyond loopback, or with a certificate)',
    )
    .option('--tls-cert <file>', 'a PEM certificate and its chain (default: one that the server makes)')
    .option('--tls-key <file>', "the certificate's PEM private key")
    .addHelpText('after', examples('serve', 'serve --host 0.0.0.0 --data-dir /srv/gatehouse'))
    .action((options: ServeOptions) => {
      // A server carries on when its output is closed.
      process.stdout.off('error', endOnOutputError).on('error', () => undefined);
      return launchServer(options);
    });

  program
    .command('setup')
    .description('Print a one-time link for creating the first admin')
    .option(...DATA_DIR_OPTION)
    .action(async (options: DataDirOptions) => {
      const { link, ...server } = await localLink(options, { purpose: 'setup' });
      const { setupNeeded } = await clientFor(server).call('status');
      if (setupNeeded) {
        show({ setupNeeded, link }, [link]);
        note('', 'Open it in a browser to create the first admin, or use "gatehouse login LINK".');
      } else {
        show({ setupNeeded, link: null }, []);
        note('An admin exists already. Use "gatehouse login", or "gatehouse reset-password EMAIL".');
      }
    });

  program
    .command('reset-password')
    .description('Print a one-time link for replacing a lost password')
    .argument('<email>', "the member's email address")
    .option(...DATA_DIR_OPTION)
    .addHelpText('after', examples('reset-password admin@example.com'))
    .action(async (email: string, options: DataDirOptions) => {
      const { link } = await localLink(options, { purpose: 'reset', email: email.trim().toLowerCase() });
      show({ link }, [link]);
      note('', 'Open it in a browser to choose a new password, or use "gatehouse login LINK".');
    });
}

async function localLink(
  { dataDir = defaultDataDir() }: DataDirOptions,
  purpose: LinkPurpose,
): Promise<{ url: string; fingerprint?: string; link: string }> {
  // Loaded here, so that other commands do not wait for node:crypto.
  const { loadSigningKey, localFingerprint, localServerUrl, makeLink } = await import('#host/signing');
  const url = localServerUrl(dataDir);
  return {
    url,
    fingerprint: localFingerprint(dataDir, url),
    link: makeLink(url, loadSigningKey(dataDir), purpose),
  };
}

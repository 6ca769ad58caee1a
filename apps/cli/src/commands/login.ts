import { hostname } from 'node:os';
import { Option, type Command } from 'commander';
import { ApiError } from '#common/api-client';
import { MIN_PASSWORD_LENGTH, type Identity, type TokenSignInRequest } from '#common/contracts';
import { clientFor, connect, type Client } from '../api/connect.js';
import {
  DEFAULT_URL,
  environment,
  environmentUrl,
  forgetLogin,
  parseServerUrl,
  parseToken,
  readableLogin,
  saveLogin,
  type Login,
} from '../api/settings.js';
import { fingerprintFor } from '../api/trust.js';
import { CliError, messageOf, toFailure } from '../failure.js';
import { fields } from '../terminal/layout.js';
import { note, show } from '../terminal/output.js';
import {
  askEmail,
  askNewPassword,
  askPassword,
  readStdinLines,
  type PasswordOptions,
} from '../terminal/prompt.js';
import { examples } from './options.js';

interface LoginOptions extends PasswordOptions {
  email?: string;
  workspace?: string;
  tokenStdin?: boolean;
  fingerprint?: string;
}

type SignIn = Omit<TokenSignInRequest, 'name'>;

const LOGIN_DAYS = 90;
const REVOKE_TIMEOUT_MS = 5000;

export function addLoginCommands(program: Command): void {
  program
    .command('login')
    .description('Sign in, or use a setup, invitation or reset link')
    .argument('[url-or-link]', "the server's address, or a one-time link (default: the server in use)")
    .option('--email <address>', 'whom to sign in as')
    .option('--workspace <name>', 'a name or id (default: the first that you joined)')
    .option('--fingerprint <pin>', 'trust the server that printed this fingerprint at its start')
    .option('--password-stdin', 'read the password from standard input')
    .addOption(
      new Option('--token-stdin', 'keep an API token, read from standard input').conflicts([
        'email',
        'workspace',
        'passwordStdin',
      ]),
    )
    .addHelpText(
      'after',
      examples(
        'login https://gatehouse.example.com',
        "login 'http://127.0.0.1:8420/link#...'",
        'login --email admin@example.com --password-stdin < password.txt',
      ),
    )
    .action(logIn);

  program.command('logout').description('Sign out, and revoke the token that login made').action(logOut);

  program
    .command('whoami')
    .description('Show the server, account and workspace in use')
    .action(async () => {
      const client = connect();
      showIdentity(client.url, await client.call('whoAmI'));
    });

  program
    .command('password')
    .description('Change your password')
    .option('--password-stdin', 'read two lines from standard input: the current password, then the new one')
    .action(changePassword);
}

async function logIn(target: string | undefined, options: LoginOptions): Promise<void> {
  const earlier = readableLogin();
  const [, linkUrl, linkToken] = /^([^#]*)\/link\/?#(.+)$/.exec(target?.trim() ?? '') ?? [];
  const url =
    target === undefined
      ? (environmentUrl() ?? earlier?.url ?? DEFAULT_URL)
      : parseServerUrl(linkUrl ?? target, "The server's address");
  if (linkToken && options.tokenStdin)
    throw new CliError('INVALID_PARAM', 'Give a link or --token-stdin, not both.');
  if (/^http:\/\/(?!(localhost|127(\.\d+){3}|\[::1\])([:/]|$))/.test(url)) {
    note(`Warning: ${url} is not encrypted. Others on the network can read your password and token.`);
  }

  const fingerprint = await fingerprintFor(url, options.fingerprint);
  const token = options.tokenStdin
    ? parseToken((await readStdinLines('the token'))[0], 'The token')
    : await signIn(clientFor({ url, fingerprint }), linkToken, options);
  const identity = await clientFor({ url, token, fingerprint }).call('whoAmI');
  await saveLogin({ url, token, fingerprint, revokeOnLogout: !options.tokenStdin });
  if (earlier && earlier.token !== token) {
    await revoke(earlier).catch((error: unknown) =>
      note(`Warning: the token of your earlier sign-in was not revoked. ${messageOf(error)}`),
    );
  }

  showIdentity(url, identity);
  warnOfEnvironmentToken();
  if ((environment('GATEHOUSE_URL')?.replace(/\/+$/, '') ?? url) !== url) {
    note('Warning: GATEHOUSE_URL names another server. Unset it to use this sign-in.');
  }
}

async function signIn(client: Client, linkToken: string | undefined, options: LoginOptions): Promise<string> {
  const account = linkToken
    ? await redeemLink(client, linkToken, options)
    : await askAccount(client, options);
  const name = `CLI on ${hostname()}`.slice(0, 64);
  const workspace = options.workspace ?? account.workspace;
  const body = { ...account, workspace, name, expiresInDays: LOGIN_DAYS };
  return (await client.call('signInForToken', { body })).token;
}

async function askAccount(client: Client, options: LoginOptions): Promise<SignIn> {
  // This also keeps a password from going to a mistyped address where something else listens.
  const status: { setupNeeded?: boolean } = await client.call('status');
  if (status.setupNeeded === undefined) {
    throw new CliError(
      'UNEXPECTED_ANSWER',
      `The answer from ${client.url} is not from Gatehouse. Check the address.`,
    );
  }
  if (status.setupNeeded)
    note('This server has no admin yet. Run "gatehouse setup" on its machine for a link.');
  const email = options.email ?? (await askEmail());
  return { email, password: await readPassword(options, () => askPassword('Password')) };
}

async function redeemLink(client: Client, token: string, options: LoginOptions): Promise<SignIn> {
  const link = await client.call('inspectLink', { body: { token } });
  if (link.email && options.email && link.email.toLowerCase() !== options.email.trim().toLowerCase()) {
    throw new CliError('INVALID_PARAM', `This link is for ${link.email}, not ${options.email}.`);
  }
  const email = link.email ?? options.email ?? (await askEmail());
  const password = await readPassword(options, () => {
    if (link.purpose === 'invitation' && link.hasAccount) return askPassword(`Password of ${email}`);
    note(`Choose a password of ${MIN_PASSWORD_LENGTH} characters or more for ${email}.`);
    return askNewPassword();
  });
  const identity = await client.call('redeemLink', {
    body: { token, password, ...(!link.email && { email }) },
  });
  return { email, password, workspace: identity.workspace.id };
}

async function readPassword({ passwordStdin }: PasswordOptions, ask: () => Promise<string>): Promise<string> {
  return passwordStdin ? (await readStdinLines('the password'))[0] : ask();
}

async function logOut(): Promise<void> {
  const login = readableLogin();
  forgetLogin();
  if (login) {
    await revoke(login).catch((error: unknown) => {
      const { code, message } = toFailure(error);
      const remedy = 'It is gone from this machine; revoke it with "gatehouse tokens revoke".';
      throw new CliError(code, `The token was not revoked. ${remedy} ${message}`);
    });
  }
  show({ url: login?.url ?? null, revoked: login?.revokeOnLogout ?? false }, [
    login ? `Signed out of ${login.url}.` : 'You were not signed in.',
  ]);
  warnOfEnvironmentToken();
}

async function revoke(login: Login): Promise<void> {
  if (!login.revokeOnLogout) return;
  try {
    await clientFor(login, REVOKE_TIMEOUT_MS).call('signOut');
  } catch (error) {
    const alreadyDead = error instanceof ApiError && error.code === 'UNAUTHENTICATED';
    if (!alreadyDead) throw error;
  }
}

async function changePassword({ passwordStdin }: PasswordOptions): Promise<void> {
  const client = connect();
  const [currentPassword, newPassword] = passwordStdin
    ? await readStdinLines('the current password', 'the new one')
    : [await askPassword('Current password'), await askNewPassword()];
  await client.call('changePassword', { body: { currentPassword, newPassword } });
  show({ changed: true }, ['Changed your password.']);
}

function warnOfEnvironmentToken(): void {
  if (environment('GATEHOUSE_TOKEN'))
    note('Warning: GATEHOUSE_TOKEN is set, and other commands will use it.');
}

function showIdentity(url: string, { email, workspace, workspaces }: Identity): void {
  show(
    { url, email, workspace, workspaces },
    fields({
      Server: url,
      Account: email ?? 'GATEHOUSE_ADMIN_TOKEN',
      Workspace: workspace.name,
      Role: workspace.role,
    }),
  );
}

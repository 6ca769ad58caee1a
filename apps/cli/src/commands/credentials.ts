import type { Command } from 'commander';
import type { Credential } from '#common/contracts';
import { connect } from '../api/connect.js';
import { findCredential, LARGE_PAGES } from '../api/lookup.js';
import { fields } from '../terminal/layout.js';
import { note, show, showList } from '../terminal/output.js';
import { confirm, type ConfirmOptions, readSecret } from '../terminal/prompt.js';
import { formatTime } from '../terminal/text.js';
import { examples, searchOption, type SearchOptions, yesOption } from './options.js';

const CREDENTIAL_ARGUMENT = ['<credential>', 'a name or id'] as const;

export function addCredentialCommands(program: Command): void {
  const credentials = program
    .command('credentials')
    .description('Secrets that bindings pass to plugins, stored encrypted')
    .addHelpText(
      'after',
      examples('credentials create github-ci', 'credentials replace github-ci < token.txt'),
    );

  credentials.command('list').description('List credentials').addOption(searchOption()).action(list);

  credentials
    .command('show')
    .description('Show where a credential is used. Its value cannot be read')
    .argument(...CREDENTIAL_ARGUMENT)
    .action(async (reference: string) => showOne(await findCredential(connect(), reference)));

  credentials
    .command('create')
    .description('Store a credential. The value comes from a prompt, or from standard input')
    .argument('<name>')
    .action(async (name: string) => {
      const client = connect();
      showOne(await client.call('createCredential', { body: { name, value: await readSecret('Value') } }));
    });

  credentials
    .command('replace')
    .description('Replace a value, from a prompt or standard input. The next call has the new one')
    .argument(...CREDENTIAL_ARGUMENT)
    .action(async (reference: string) => {
      const client = connect();
      const { id } = await findCredential(client, reference);
      const body = { value: await readSecret('New value') };
      showOne(await client.call('replaceCredential', { params: { id }, body }));
    });

  credentials
    .command('delete')
    .description('Delete a credential that no binding uses')
    .argument(...CREDENTIAL_ARGUMENT)
    .addOption(yesOption())
    .action(remove);

  credentials
    .command('rotate-key')
    .description("Encrypt every workspace's credentials with a new key")
    .addOption(yesOption())
    .action(rotateKey);
}

function list({ search }: SearchOptions): Promise<void> {
  return showList(
    connect().all('listCredentials', { query: { ...LARGE_PAGES, q: search } }),
    {
      NAME: ({ name }) => name,
      BINDINGS: ({ usedBy }) => usedBy.length,
      'LAST SET': ({ updatedAt }) => formatTime(updatedAt),
      ID: ({ id }) => id,
    },
    search
      ? 'No credentials match.'
      : 'No credentials yet. Add one with "gatehouse credentials create NAME".',
  );
}

async function remove(reference: string, options: ConfirmOptions): Promise<void> {
  const client = connect();
  const { id, name } = await findCredential(client, reference);
  await confirm(`Delete the credential "${name}"?`, options);
  await client.call('deleteCredential', { params: { id } });
  show({ id, deleted: true }, [`Deleted the credential "${name}".`]);
}

async function rotateKey(options: ConfirmOptions): Promise<void> {
  const client = connect();
  await confirm('Earlier backups of the database will need a copy of the present key. Rotate it?', options);
  const rotation = await client.call('rotateCredentialKey');
  show(rotation, fields({ 'Key ID': rotation.keyId, 'Encrypted again': rotation.credentials }));
  note(
    rotation.keySource === 'file'
      ? "Back up credential.key, in the server's data folder."
      : 'You can now leave only the first key in GATEHOUSE_CREDENTIAL_KEY.',
  );
}

function showOne(credential: Credential): void {
  const uses = credential.usedBy.map(({ botName, resourceName }) => `${botName} → ${resourceName}`);
  show(
    credential,
    fields({
      Name: credential.name,
      ID: credential.id,
      'Last set': formatTime(credential.updatedAt),
      'Used by': uses.length > 0 ? uses : '(no binding)',
    }),
  );
}

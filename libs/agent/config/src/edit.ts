import { chmodSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { isMap, isScalar, stringify } from 'yaml';
import type * as z from 'zod';
import { ConfigError } from './config-error.js';
import { parseConfig } from './load.js';
import { backupOf } from './paths.js';
import { replaceFile } from './replace-file.js';
import { agentKey, displayName, fingerprint, toggle } from './schema.js';
import { isExposed, serverUrl } from './server-url.js';
import { readText, SettingsFile } from './settings-file.js';

const NEW_FILE = `# The Gatehouse agent's settings.
platform_url:
agent_key:

# builtins: { system_info: true, file_ops: true, shell_exec: true }

# Your own limits, which the server cannot widen:
# policy:
#   paths: [~/projects/*]
#   commands: [git *, npm test]
`;

/** What is left out keeps its stored value. */
export interface ConfigChange {
  url?: string;
  key?: string;
  name?: string;
  caFile?: string;
  /** Null removes the stored one. */
  fingerprint?: string | null;
  allowPlainHttp?: boolean;
}

export interface SavedConfig {
  outcome: 'created' | 'changed' | 'unchanged';
  /** The URL is plain http to another machine. */
  plainHttp: boolean;
  unpinned: boolean;
}

/** Creates the file, or changes these settings in it and keeps a backup. Writes nothing that would not load. */
export function saveConfig(name: string, change: ConfigChange): SavedConfig {
  const before = existsSync(name) ? readText(name) : undefined;
  const stored = new SettingsFile(name, before ?? NEW_FILE).document;
  const url = checked(serverUrl, 'The URL', change.url);
  const key = checked(agentKey, 'The key', change.key);
  const needsConsent =
    url !== undefined && isExposed(url) && !toggle.safeParse(stored.get('allow_plain_http')).data;
  if (needsConsent && !change.allowPlainHttp)
    throw new ConfigError(
      'The URL is plain http to another machine, so anyone on the way could read the key and send commands. ' +
        'Use https, or on a network that you trust, add --allow-plain-http.',
    );
  // A server that moves keeps its pin, and so does a new key. Both at once mean another server.
  const isAnotherServer =
    url !== undefined &&
    url !== serverUrl.safeParse(stored.get('platform_url')).data &&
    key !== undefined &&
    key !== agentKey.safeParse(stored.get('agent_key')).data;
  const unpinned =
    Boolean(stored.get('fingerprint')) &&
    (change.fingerprint === null || (change.fingerprint === undefined && isAnotherServer));
  const values = {
    platform_url: url,
    agent_key: key,
    name: checked(displayName, 'The name', change.name),
    fingerprint: unpinned ? '' : checked(fingerprint, 'The fingerprint', change.fingerprint ?? undefined),
    ca_file: change.caFile,
    allow_plain_http: needsConsent ? 'true' : undefined,
  };
  let text = before ?? NEW_FILE;
  for (const [setting, value] of Object.entries(values))
    if (value !== undefined) text = withSetting(new SettingsFile(name, text), setting, value);
  const plainHttp = isExposed(parseConfig(name, text).platformUrl);

  if (text === before) {
    chmodSync(name, 0o600);
    return { outcome: 'unchanged', plainHttp, unpinned };
  }
  mkdirSync(dirname(name), { recursive: true, mode: 0o700 });
  if (before !== undefined) replaceFile(backupOf(name), before, 0o600);
  // The file may be a link into the owner's dotfiles, which must stay one.
  replaceFile(before === undefined ? name : realpathSync(name), text, 0o600);
  return { outcome: before === undefined ? 'created' : 'changed', plainHttp, unpinned };
}

/** Puts an edited text in the file's place, and keeps a backup. Writes nothing that would not load. */
export function rewriteConfig(name: string, before: string, after: string): void {
  if (readText(name) !== before) throw new ConfigError(`${name} has just been changed. Run this again.`);
  parseConfig(name, after);
  replaceFile(backupOf(name), before, 0o600);
  replaceFile(realpathSync(name), after, 0o600);
}

function checked(
  schema: z.ZodType<string | undefined>,
  what: string,
  value: string | undefined,
): string | undefined {
  const parsed = schema.optional().safeParse(value);
  if (!parsed.success) throw new ConfigError(`${what} ${parsed.error.issues[0]?.message ?? ''}.`);
  return parsed.data;
}

/** Edits the text in place where it can, since writing the document out again would re-wrap and re-indent it. */
function withSetting({ document, text }: SettingsFile, key: string, value: string): string {
  const current = document.get(key, true);
  const stored = isScalar(current) ? current.value : undefined;
  if (stored === value || (key === 'platform_url' && serverUrl.safeParse(stored).data === value)) return text;
  const { contents } = document;
  const inBraces = isMap(contents) && contents.flow;
  const written = inBraces
    ? JSON.stringify(value)
    : stringify(value, { schema: 'failsafe', lineWidth: 0, blockQuote: false }).trim();
  if (isScalar(current) && current.range && !current.type?.startsWith('BLOCK')) {
    const [start, end] = current.range;
    const head = text.slice(0, start).replace(/:$/, ': ');
    return head + written + text.slice(end).replace(/^#/, ' #');
  }
  const takesAnotherLine =
    !inBraces && !document.directives?.docEnd && (!isMap(contents) || /^\w/m.test(text));
  if (current !== undefined || !takesAnotherLine) {
    document.set(key, value);
    return document.toString();
  }
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  return `${text}${text === '' || text.endsWith('\n') ? '' : newline}${key}: ${written}${newline}`;
}

import { isAbsolute, join } from 'node:path';
import type { Client } from './clients.js';
import { type Fields, fieldsOf, isFields, listOf } from './documents.js';
import { type Context, literal, translate, Unfit } from './variables.js';

type TextMap = Record<string, string>;

/** An entry of agent.yaml's `mcp_servers`. */
export interface Server {
  command?: string;
  args?: string[];
  env?: TextMap;
  env_file?: string;
  cwd?: string;
  url?: string;
  headers?: TextMap;
  transport?: 'sse';
  enabled?: false;
  connect_timeout?: number;
  timeout?: number;
  tools?: { include?: string[]; exclude?: string[] };
}

const OAUTH = ['oauth', 'auth', 'authProviderType', 'oauth_resource', 'scopes'];
/** Their loss changes nothing that a bot could notice. */
const COSMETIC = [
  'name',
  'description',
  'version',
  'gallery',
  'dev',
  'required',
  'autoApprove',
  'alwaysAllow',
];
/** Past this, a number is more likely in another unit than meant. */
const LONGEST_TIMEOUT_S = 3599;

const isFalse = (value: unknown): boolean => /^(?:false|no|off|0)$/i.test(String(value).trim());
const isTrue = (value: unknown): boolean => /^(?:true|yes|on|1)$/i.test(String(value).trim());
const isBlank = (value: unknown): boolean => value === undefined || value === null || value === '';

/** Drops what says nothing. */
function compact<Value extends object>(value: Value): Value {
  const isEmpty = (field: unknown): boolean =>
    field === undefined || (isFields(field) && Object.keys(field).length === 0);
  return Object.fromEntries(Object.entries(value).filter(([, field]) => !isEmpty(field))) as Value;
}

function scalar(value: unknown, what: string): string {
  if (typeof value === 'object') throw new Unfit(`its ${what} is not text.`);
  return (value as string | number).toString();
}

/** Turns one entry of a client's into one of ours. Throws `Unfit`. */
export class Converter {
  private readonly unread: Set<string>;

  constructor(
    private readonly written: Fields,
    private readonly client: Client,
    private readonly context: Context,
  ) {
    this.unread = new Set(Object.keys(written).filter((key) => !COSMETIC.includes(key)));
  }

  convert(isOffElsewhere: boolean): Server {
    const type = this.plain('type', 'transport')?.toLowerCase().replace(/[-_]/g, '');
    if (type && !['stdio', 'local', 'http', 'streamablehttp', 'sse'].includes(type))
      throw new Unfit(`the agent has no "${type.slice(0, 30)}" transport.`);
    const command = this.text('command');
    const url = this.text('httpUrl', 'url', 'serverUrl');
    if (!command && !url) throw new Unfit('it has neither a command nor a url.');
    if (command && url && !type) throw new Unfit('it has both a command and a url.');
    const target =
      url && type !== 'stdio' && type !== 'local' ? this.endpoint(url, type) : this.program(command);
    const isOff = [isOffElsewhere, isFalse(this.take('enabled')), isTrue(this.take('disabled'))].includes(
      true,
    );
    const isSandboxed = isTrue(this.take('sandboxEnabled'));
    if (isOff) this.context.note(`It is switched off in ${this.client.title}, and stays so.`);
    if (isSandboxed)
      this.context.note('VS Code runs it in a sandbox and the agent would not, so it is switched off.');
    const server = compact<Server>({
      ...target,
      enabled: isOff || isSandboxed ? false : undefined,
      connect_timeout:
        this.seconds(1, 'connect_timeout', 'startup_timeout_sec') ?? this.seconds(1000, 'startup_timeout_ms'),
      timeout:
        this.seconds(1, 'tool_timeout_sec') ?? this.seconds(this.client.timeoutUnit ? 1000 : 1, 'timeout'),
      tools: this.tools(),
    });
    if (this.unread.size > 0) this.context.note(`Not carried over: ${[...this.unread].join(', ')}.`);
    return server;
  }

  private program(command: string | undefined): Server {
    if (!command) throw new Unfit('it has no command.');
    const forwarded = listOf(this.take('env_vars')).map((item) =>
      scalar(isFields(item) ? (item['name'] ?? '') : item, 'env_vars'),
    );
    // Codex starts the server even if one of these is not set.
    const env = {
      ...Object.fromEntries(forwarded.map((name) => [name, `\${${name}:-}`])),
      ...this.map('env'),
    };
    const written = this.take('args') ?? [];
    if (!Array.isArray(written)) throw new Unfit('its args are not a list.');
    const args = written.map((item) => translate(scalar(item, 'args'), this.context, Object.keys(env)));
    const { project, home } = this.context;
    // Ours would start at the folder of agent.yaml.
    const placed = (path: string | undefined): string | undefined =>
      path && !isAbsolute(path) && !/^[~$]/.test(path) ? join(literal(project ?? home), path) : path;
    const cwd = placed(this.text('cwd')) ?? (project && literal(project));
    if (!cwd && [command, ...args].some((word) => /^\.\.?(?:\/|$)/.test(word)))
      throw new Unfit(
        'it has a relative path, and belongs to no project. Add it by hand, with the cwd that you mean.',
      );
    return {
      command,
      args: args.length > 0 ? args : undefined,
      env,
      env_file: placed(this.text('envFile')),
      cwd,
    };
  }

  private endpoint(url: string, type: string | undefined): Server {
    if (!/^(?:https?:\/\/|\$\{)/i.test(url)) throw new Unfit('its url is not http or https.');
    const headers = { ...this.map('headers'), ...this.map('http_headers') };
    for (const [header, name] of Object.entries(this.map('env_http_headers')))
      headers[header] = `\${${name}}`;
    const token = this.plain('bearer_token_env_var');
    if (token) headers['Authorization'] = `Bearer \${${token}}`;
    const wantsOauth = OAUTH.some((key) => {
      const value = this.take(key);
      return value !== undefined && !isFalse(isFields(value) ? value['enabled'] : value);
    });
    if (wantsOauth && !Object.keys(headers).some((name) => /^authorization$/i.test(name)))
      throw new Unfit(
        'it signs in with OAuth, which the agent cannot do. If the service gives tokens, add it by hand with an Authorization header.',
      );
    for (const key of ['headersHelper', 'client_cert'])
      if (this.take(key)) throw new Unfit(`it signs in through ${key}, which the agent does not have.`);
    if (Object.keys(headers).length === 0 && url.startsWith('https:'))
      this.context.note(
        `If ${this.client.title} signed in to it through a browser, it needs a token in "headers" here.`,
      );
    const isSse = type ? type === 'sse' : !this.written['httpUrl'] && /\/sse\/?(?:\?|$)/.test(url);
    return { url, headers, transport: isSse ? 'sse' : undefined };
  }

  private tools(): Server['tools'] {
    const names = (value: unknown): string[] | undefined =>
      isBlank(value) ? undefined : [value].flat().map((name) => scalar(name, 'list of tools'));
    const written = this.take('tools');
    const hermes = Array.isArray(written) ? { include: written } : fieldsOf(written);
    const include = names(this.take('includeTools', 'enabled_tools') ?? hermes['include']);
    // In Hermes, `exclude` counts only where there is no `include`.
    const exclude = names(
      this.take('excludeTools', 'disabled_tools', 'disabledTools') ??
        (include ? undefined : hermes['exclude']),
    );
    if ([...(include ?? []), ...(exclude ?? [])].some((pattern) => /[?[]/.test(pattern)))
      throw new Unfit('its tools are chosen with ? or [...], and the agent has only *. Add it by hand.');
    return compact({ include, exclude: exclude?.length ? exclude : undefined });
  }

  private seconds(perSecond: number, ...keys: string[]): number | undefined {
    const written = this.plain(...keys);
    if (written === undefined) return undefined;
    const seconds = Number(written) / perSecond;
    if (seconds >= 1 && seconds <= LONGEST_TIMEOUT_S) return seconds;
    this.context.note(
      `Its ${keys.find((key) => key in this.written) ?? ''} is not between a second and an hour, so the default holds.`,
    );
    return undefined;
  }

  private map(key: string): TextMap {
    const written = this.take(key) ?? {};
    if (!isFields(written)) throw new Unfit(`its ${key} does not hold names and values.`);
    const pairs = Object.entries(written).filter(([, value]) => value !== null);
    return Object.fromEntries(
      pairs.map(([name, value]) => [name, translate(scalar(value, key), this.context)]),
    );
  }

  private text(...keys: string[]): string | undefined {
    const text = this.plain(...keys);
    return text && translate(text, this.context);
  }

  private plain(...keys: string[]): string | undefined {
    const value = this.take(...keys);
    return value === undefined ? undefined : scalar(value, keys[0] ?? '').trim() || undefined;
  }

  /** The first of these fields that has a value. */
  private take(...keys: string[]): unknown {
    for (const key of keys) this.unread.delete(key);
    return keys.map((key) => this.written[key]).find((value) => !isBlank(value));
  }
}

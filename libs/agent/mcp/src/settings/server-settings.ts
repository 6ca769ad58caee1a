import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename } from 'node:path';
import { unescape } from 'node:querystring';
import { parseEnv } from 'node:util';
import { attempt, type MachineSettings } from '#agent/access';
import { ConfigError, expandVariables, readText } from '#agent/config';
import { buildEnvironment, type Environment } from '#agent/processes';
import type { Entry } from './entries.js';
import type { Field, Fields } from './fields.js';
import { Secrets } from './secrets.js';

export interface Program {
  transport: 'stdio';
  argv: string[];
  cwd: string;
  env: Environment;
  memoryLimitMb: number | undefined;
}

export interface Endpoint {
  transport: 'http' | 'sse';
  /** With no user or password: those have become a header. */
  url: string;
  headers: Record<string, string>;
  /** PEM certificates to trust besides the public ones. */
  ca: string | undefined;
}

/** Plain data, with every variable expanded. */
export interface ServerSettings {
  target: Program | Endpoint;
  connectTimeoutMs: number;
  timeoutMs: number | undefined;
  tools: { include: string[] | undefined; exclude: string[]; idempotent: string[] };
  secrets: { certain: string[]; possible: string[] };
}

/** Long enough for npx or uvx to fetch a package. */
const CONNECT_TIMEOUT_S = 60;
const HOUR_S = 3600;
const DAY_S = 24 * HOUR_S;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Reads one entry. Throws a `SettingsError`. */
export class SettingsReader {
  private readonly secrets = new Secrets();
  private readonly fields: Fields;
  /** The agent's variables, and those that editors define. */
  private readonly variables: NodeJS.ProcessEnv;

  constructor(
    private readonly entry: Entry,
    private readonly machine: MachineSettings,
    private readonly agentCa: string | undefined,
  ) {
    this.fields = entry.fields();
    const folder = entry.section.resolvePath('.');
    const editors = {
      userHome: homedir(),
      workspaceFolder: folder,
      workspaceFolderBasename: basename(folder),
    };
    this.variables = { ...editors, pathSeparator: '/', ...process.env };
  }

  read(): ServerSettings {
    const {
      connect_timeout = CONNECT_TIMEOUT_S,
      timeout,
      include,
      exclude = [],
      idempotent = [],
    } = this.fields;
    const target = this.target();
    return {
      target,
      connectTimeoutMs: this.milliseconds(connect_timeout),
      timeoutMs: timeout && this.milliseconds(timeout),
      tools: { include, exclude, idempotent },
      secrets: { certain: [...this.secrets.certain], possible: [...this.secrets.possible] },
    };
  }

  /** Gemini CLI and Claude Code write milliseconds, and others seconds. No sensible value could be either. */
  private milliseconds(written: number): number {
    const isSeconds = written <= (this.entry.isPasted ? HOUR_S : DAY_S);
    return Math.min(isSeconds ? written * 1000 : written, DAY_S * 1000);
  }

  private target(): Program | Endpoint {
    const { entry } = this;
    const { command, url, transport = command ? 'stdio' : 'http' } = this.fields;
    if (command && url) throw entry.error('url', 'a server has a command or a url, not both.');
    if (!command && !url) throw entry.error(undefined, 'a server needs a command or a url.');
    if (transport === 'stdio' && command) return this.program(command);
    if (transport !== 'stdio' && url) return this.endpoint(transport, url);
    throw entry.error('transport', `the ${transport} transport needs a ${url ? 'command' : 'url'}.`);
  }

  private program(written: string): Program {
    const { section } = this.entry;
    const { args = [], memory_limit_mb: memoryLimitMb } = this.fields;
    const cwd = section.resolvePath(this.expand('cwd', this.fields.cwd ?? '.'));
    // Cursor takes a whole command line here.
    const isLine = args.length === 0 && !existsSync(section.resolvePath(this.expand('command', written)));
    const [command = '', ...rest] = (isLine ? wordsOf(written) : [written]).map((word) =>
      this.expand('command', word),
    );
    const argv = [
      command.startsWith('~/') ? section.resolvePath(command) : command,
      ...rest,
      ...args.map((argument, index) => this.expand('args', argument, index)),
    ];
    this.secrets.addArguments(argv);
    return { transport: 'stdio', argv, cwd, env: this.environment(), memoryLimitMb };
  }

  private environment(): Environment {
    const { host, passEnv } = this.machine;
    const inherited = buildEnvironment(host.home, passEnv);
    const own = parseEnv(this.file('env_file') ?? '') as Environment;
    for (const [name, value] of Object.entries(this.fields.env ?? {})) {
      if (!/^[^=\s:]+$/.test(name))
        throw this.entry.error('env', 'write each variable as "NAME: value", with a space.', [name]);
      // Gemini CLI writes `$NAME`.
      const braced = this.entry.isPasted ? value.replace(/^\$([A-Z_][A-Z\d_]*)$/, '$${$1}') : value;
      own[name] = this.expand('env', braced, name);
    }
    const env = { ...inherited, ...own };
    for (const name of [...passEnv, ...Object.keys(own)]) this.secrets.addSetting(name, env[name] ?? '');
    return env;
  }

  private endpoint(transport: Endpoint['transport'], written: string): Endpoint {
    const { entry, secrets } = this;
    const address = this.expand('url', written).trim();
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
      throw entry.error('url', 'url must be an address that starts with https:// or http://.');
    if (this.fields.memory_limit_mb)
      throw entry.error('memory_limit_mb', 'memory_limit_mb needs a command: the agent does not run a url.');
    const url = new URL(address);
    secrets.addUrl(url);
    const headers: Record<string, string> = {};
    if (url.username || url.password) {
      const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
      headers['authorization'] = `Basic ${login}`;
    }
    url.username = url.password = url.hash = '';
    for (const [name, text] of Object.entries(this.fields.headers ?? {})) {
      const value = this.expand('headers', text, name).trim();
      if (!HEADER_NAME.test(name) || /[^\t -~]/.test(value))
        throw entry.error('headers', 'write each header as "Name: value", in ASCII, on one line.', [name]);
      headers[name.toLowerCase()] = value;
    }
    for (const [name, value] of Object.entries(headers)) secrets.addSetting(name, value);
    const ca = this.file('ca_file');
    if (ca !== undefined && !attempt(() => new X509Certificate(ca)))
      throw entry.error('ca_file', 'ca_file holds no PEM certificate.');
    return { transport, url: url.href, headers, ca: ca ?? this.agentCa };
  }

  private file(field: 'env_file' | 'ca_file'): string | undefined {
    const path = this.pathOf(field);
    return path && this.placed(field, [], () => readText(path));
  }

  pathOf(field: 'env_file' | 'ca_file'): string | undefined {
    const written = this.fields[field];
    return written && this.entry.section.resolvePath(this.expand(field, written));
  }

  private expand(field: Field, written: string, ...below: PropertyKey[]): string {
    const prompt = /(?<!\$)\$\{input:[\w.-]*\}/.exec(written)?.[0];
    if (prompt)
      throw this.entry.error(field, `the agent cannot ask for ${prompt}. Use a \${VARIABLE}.`, below);
    const used = new Set<string>();
    const expanded = this.placed(field, below, () => expandVariables(written, used, this.variables));
    if (expanded.includes('\0')) throw this.entry.error(field, `${field} holds a NUL character.`, below);
    for (const name of written.match(/\w+/g) ?? []) {
      const value = this.variables[name];
      if (value && used.has(value)) this.secrets.addVariable(name, value);
    }
    return expanded;
  }

  private placed<Value>(field: Field, below: PropertyKey[], read: () => Value): Value {
    try {
      return read();
    } catch (error) {
      throw error instanceof ConfigError ? this.entry.error(field, error.message, below) : error;
    }
  }
}

function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

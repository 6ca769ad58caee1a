import { resolve } from 'node:path';
import * as z from 'zod';
import { defaultDataDir } from '#host/locations';
import { isLoopback } from './addresses.js';

export interface ServeOptions {
  host?: string;
  port?: string;
  dataDir?: string;
  tls?: string;
  tlsCert?: string;
  tlsKey?: string;
}

/** A fault that stops the server from starting, with a message for the person who started it. */
export class StartError extends Error {}

function wholeNumber(min: number, max: number, fallback: number): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }).default(fallback);
}

const milliseconds = (fallback: number): z.ZodType<number> => wholeNumber(10, 86_400_000, fallback);

const onOrOff = z.stringbool({ error: 'must be on or off' }).optional();

const TLS = '--tls (GATEHOUSE_TLS)';
const TLS_CERT = '--tls-cert (GATEHOUSE_TLS_CERT)';
const TLS_KEY = '--tls-key (GATEHOUSE_TLS_KEY)';

const schema = z
  .object({
    '--host': z
      .string()
      .transform((host) => host.replace(/^\[(.*)\]$/, '$1'))
      .default('127.0.0.1'),
    '--port': wholeNumber(0, 65_535, 8420),
    '--data-dir': z.string().default(defaultDataDir),
    [TLS]: onOrOff,
    [TLS_CERT]: z.string().optional(),
    [TLS_KEY]: z.string().optional(),
    GATEHOUSE_TLS_PIN: onOrOff,
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//i, 'must look like postgres://user:password@host/database')
      .optional(),
    GATEHOUSE_PUBLIC_URL: z
      .url({ protocol: /^https?$/, normalize: true, error: 'must be an http or https URL' })
      // It goes into shell commands that people paste.
      .regex(/^https?:\/\/[\w.:[\]-]+[\w./~-]*$/, 'must have no user, query or special characters')
      .transform((url) => url.replace(/\/+$/, ''))
      .optional(),
    GATEHOUSE_ADMIN_TOKEN: z
      .string()
      .regex(/^[!-~]{32,}$/, 'must be 32 characters or more, in ASCII and with no spaces')
      .optional(),
    GATEHOUSE_PING_INTERVAL_MS: milliseconds(30_000),
    GATEHOUSE_OFFLINE_AFTER_MS: milliseconds(40_000),
    GATEHOUSE_CALL_TIMEOUT_MS: milliseconds(30_000),
    GATEHOUSE_LOG_LEVEL: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error'))
      .default('info'),
  })
  .refine((values) => values.GATEHOUSE_OFFLINE_AFTER_MS > values.GATEHOUSE_PING_INTERVAL_MS, {
    path: ['GATEHOUSE_OFFLINE_AFTER_MS'],
    error: 'must be longer than GATEHOUSE_PING_INTERVAL_MS, or every idle agent would be dropped',
  })
  .refine((values) => !values[TLS_CERT] === !values[TLS_KEY], {
    path: [TLS_CERT],
    error: `and ${TLS_KEY} go together. They may name the same file`,
  })
  .refine((values) => values[TLS] !== false || !values[TLS_CERT], {
    path: [TLS],
    error: 'is off, but a certificate is given. Remove one of the two',
  });

/**
 * `remote` is what listening beyond loopback brings by itself: programs on this machine may still use plain http on
 * loopback, as they do by default. `on` admits none.
 */
export type TlsMode = 'off' | 'remote' | 'on';

function tlsMode(values: z.infer<typeof schema>): TlsMode {
  if (values[TLS] !== undefined) return values[TLS] ? 'on' : 'off';
  if (!isLoopback(values['--host'])) return 'remote';
  return values[TLS_CERT] ? 'on' : 'off';
}

export class Settings {
  readonly host: string;
  readonly port: number;
  readonly dataDir: string;
  readonly tls: TlsMode;
  /** The admin's certificate and key. */
  readonly tlsFiles?: { cert: string; key: string };
  /** Whether install commands pin the key. Unless the admin says, that depends on the certificate. */
  readonly tlsPin?: boolean;
  readonly databaseUrl?: string;
  readonly adminToken?: string;
  readonly pingIntervalMs: number;
  readonly offlineAfterMs: number;
  readonly callTimeoutMs: number;
  readonly logLevel: string;
  /** The public URL's path: empty, or like `/gatehouse`. */
  readonly basePath: string;
  /** With no trailing slash. Unless it is set, it is known only once the server listens. */
  publicUrl: string;
  /** True when the admin has set it. */
  readonly hasPublicUrl: boolean;
  /** What agents on this machine must keep their tools away from. */
  readonly protectedPaths: string[];

  constructor(options: ServeOptions, env: NodeJS.ProcessEnv) {
    const given = {
      ...env,
      '--host': options.host,
      '--port': options.port,
      '--data-dir': options.dataDir,
      [TLS]: options.tls ?? env['GATEHOUSE_TLS'],
      [TLS_CERT]: options.tlsCert ?? env['GATEHOUSE_TLS_CERT'],
      [TLS_KEY]: options.tlsKey ?? env['GATEHOUSE_TLS_KEY'],
    };
    // An empty variable, as a compose file leaves it, counts as unset.
    const parsed = schema.safeParse(
      Object.fromEntries(Object.entries(given).map(([name, value]) => [name, value?.trim() || undefined])),
    );
    if (!parsed.success) {
      throw new StartError(
        parsed.error.issues.map(({ path, message }) => `${path.join()} ${message}.`).join('\n'),
      );
    }
    const values = parsed.data;
    this.host = values['--host'];
    this.port = values['--port'];
    this.dataDir = resolve(values['--data-dir']);
    this.databaseUrl = values.DATABASE_URL;
    this.adminToken = values.GATEHOUSE_ADMIN_TOKEN;
    this.pingIntervalMs = values.GATEHOUSE_PING_INTERVAL_MS;
    this.offlineAfterMs = values.GATEHOUSE_OFFLINE_AFTER_MS;
    this.callTimeoutMs = values.GATEHOUSE_CALL_TIMEOUT_MS;
    this.logLevel = values.GATEHOUSE_LOG_LEVEL;
    this.publicUrl = values.GATEHOUSE_PUBLIC_URL ?? '';
    this.basePath = this.publicUrl && new URL(this.publicUrl).pathname.replace(/\/$/, '');
    this.hasPublicUrl = this.publicUrl !== '';
    this.tls = tlsMode(values);
    const { [TLS_CERT]: cert, [TLS_KEY]: key } = values;
    this.tlsFiles = cert && key ? { cert: resolve(cert), key: resolve(key) } : undefined;
    this.tlsPin = values.GATEHOUSE_TLS_PIN;
    this.protectedPaths = this.tlsFiles ? [this.dataDir, this.tlsFiles.key] : [this.dataDir];
    if (this.tls !== 'off' && this.publicUrl.startsWith('http:')) {
      throw new StartError(
        `GATEHOUSE_PUBLIC_URL starts with http://, but on ${this.host} the server speaks TLS. ` +
          'Make it https://, or for plain http add --tls off.',
      );
    }
  }

  /** Some proxies strip the base path and some pass it on. */
  withoutBasePath(url: string): string {
    return this.basePath && url.startsWith(`${this.basePath}/`) ? url.slice(this.basePath.length) : url;
  }
}

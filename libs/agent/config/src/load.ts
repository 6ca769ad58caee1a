import { X509Certificate } from 'node:crypto';
import type * as z from 'zod';
import { checkLimits, type Limits } from '#common/policy';
import { ConfigError } from './config-error.js';
import { emptyAs, type Settings, settingsSchema, UNSERVED } from './schema.js';
import { pathFrom, Section, SECTION_NAMES, type Sections } from './section.js';
import { isExposed } from './server-url.js';
import { type Problem, readText, SettingsFile } from './settings-file.js';
import { suggest } from './suggest.js';

export interface AgentConfig {
  /** With no final slash. */
  platformUrl: string;
  agentKey: string;
  /** What this machine's owner calls the agent. The server has its own name for it. */
  name: string | undefined;
  /** Of the server's public key, as `sha256//` and base64. */
  fingerprint: string | undefined;
  builtins: Settings['builtins'];
  sections: Sections;
  /** The owner's limits, which no binding can widen. */
  policy: Limits;
  waiveConfinement: boolean;
  passEnv: string[];
  /** The text of `ca_file`. */
  ca: string | undefined;
  warnings: string[];
}

export function loadConfig(file: string): AgentConfig {
  return parseConfig(file, readText(file));
}

/** `name` is for messages, and the base of relative paths. */
export function parseConfig(name: string, text: string): AgentConfig {
  const file = new SettingsFile(name, text);
  const parsed = settingsSchema.safeParse(file.values(), { reportInput: true });
  if (!parsed.success) {
    // A misspelt name also leaves the right one missing, which is only its symptom.
    const unknown = parsed.error.issues.filter((issue) => issue.code === 'unrecognized_keys');
    throw refusal(file, (unknown.length > 0 ? unknown : parsed.error.issues).flatMap(problemsOfIssue));
  }
  const settings = parsed.data;
  const problems = [...plainHttpProblems(settings), ...policyProblems(settings)];
  if (problems.length > 0) throw refusal(file, problems);

  const sections = SECTION_NAMES.map((key) => [key, new Section(file, key, unlessEmpty(settings[key]))]);
  return {
    platformUrl: settings.platform_url,
    agentKey: settings.agent_key,
    name: settings.name || undefined,
    fingerprint: settings.fingerprint,
    builtins: settings.builtins,
    sections: Object.fromEntries(sections) as Sections,
    policy: limitsOf(settings),
    waiveConfinement: settings.waive_confinement,
    passEnv: settings.pass_env.filter(Boolean),
    ca: settings.ca_file ? readCa(file, settings.ca_file) : undefined,
    warnings: UNSERVED.filter((key) => Object.keys(settings[key] ?? {}).length > 0).map((key) =>
      file.describe({ path: [key], message: `this version does not serve "${key}", so it is ignored.` }),
    ),
  };
}

function unlessEmpty(value: unknown): unknown {
  const given = emptyAs(undefined)(value);
  return typeof given === 'object' && Object.keys(given ?? {}).length === 0 ? undefined : given;
}

function refusal(file: SettingsFile, problems: Problem[]): ConfigError {
  const shown = problems.slice(0, 20);
  return new ConfigError(shown.map((problem) => file.describe(problem)).join('\n'));
}

function problemsOfIssue(issue: z.core.$ZodIssue): Problem[] {
  const { path } = issue;
  const name = path.filter((step) => typeof step === 'string').join('.');
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `"${key.slice(0, 80)}" is not a setting. ${suggest(key, name)}`,
    }));
  if (issue.code === 'invalid_type' && issue.input === undefined)
    return [{ path, message: `${name} is missing.` }];
  if (issue.code === 'invalid_type' && issue.expected === 'object')
    return [
      {
        path,
        message: `${name || 'the file'} must hold "name: value" lines, with a space after each colon.`,
      },
    ];
  return [{ path, message: `${name} ${issue.message}.` }];
}

function plainHttpProblems(settings: Settings): Problem[] {
  if (settings.fingerprint && settings.platform_url.startsWith('http:'))
    return [
      {
        path: ['fingerprint'],
        message: 'fingerprint can be checked only if platform_url starts with https://.',
      },
    ];
  if (settings.allow_plain_http || !isExposed(settings.platform_url)) return [];
  const message =
    'platform_url is plain http to another machine, so anyone on the way could read the key and send commands. ' +
    'Use https, or on a network that you trust, set "allow_plain_http: true".';
  return [{ path: ['platform_url'], message }];
}

function limitsOf({ policy }: Settings): Limits {
  return Object.fromEntries(
    Object.entries(policy).map(([dimension, list]) => [dimension, list.filter(Boolean)]),
  );
}

function policyProblems(settings: Settings): Problem[] {
  const written: Limits = settings.policy;
  const { problems } = checkLimits(limitsOf(settings), Object.keys(written));
  return problems.map(({ dimension, pattern = '', message }) => ({
    path: ['policy', dimension, written[dimension]?.indexOf(pattern) ?? -1],
    message: `policy.${message}`,
  }));
}

function readCa(file: SettingsFile, written: string): string {
  const path = pathFrom(file, written);
  try {
    const pem = readText(path);
    // TLS would skip what is no certificate, and leave only a puzzling failure to connect.
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    const cause = error instanceof ConfigError ? error.message : `${path} holds no PEM certificate.`;
    throw refusal(file, [{ path: ['ca_file'], message: `ca_file: ${cause}` }]);
  }
}

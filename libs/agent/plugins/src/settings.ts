import * as z from 'zod';
import { ConfigError, emptyAs, text, toggle } from '#agent/config';

export type SettingValue = string | number | boolean;

const TYPES = {
  string: z.string(),
  number: text
    .regex(/^[+-]?(\d+\.?\d*|\.\d+)$/, 'must be a number, such as 30 or 0.5')
    .transform(Number)
    .refine((value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER, 'is too large to keep its digits'),
  boolean: toggle,
  url: text.refine(
    (value) => /^https?:\/\/\S+$/i.test(value) && URL.canParse(value),
    'must be an http or https address',
  ),
};

/** One setting, as a manifest declares it. */
export interface Setting {
  description: string;
  type: keyof typeof TYPES;
  required: boolean;
  secret?: boolean;
  default?: string;
  choices?: string[];
}

/** A value, or what is wrong with it. No message quotes the value, which may be a secret. */
function read({ type, choices }: Setting, written: string): { value: SettingValue } | { problem: string } {
  if (choices && !choices.includes(written)) return { problem: `must be one of: ${choices.join(', ')}` };
  const parsed = TYPES[type].safeParse(written);
  return parsed.success ? { value: parsed.data } : { problem: parsed.error.issues[0]?.message ?? '' };
}

export function settingSchema(description: z.ZodType<string>): z.ZodType<Setting> {
  const types = Object.keys(TYPES) as Setting['type'][];
  return z
    .strictObject({
      description,
      type: text
        .toLowerCase()
        .pipe(z.enum(types, `must be one of: ${types.join(', ')}`))
        .default('string'),
      required: toggle.default(false),
      secret: toggle.optional(),
      default: z.preprocess((value) => value || undefined, text.optional()),
      choices: z.preprocess(
        emptyAs(undefined),
        z
          .array(text, { error: 'must be a list' })
          .transform((list) => list.filter(Boolean))
          .optional(),
      ),
    })
    .check(({ value: setting, issues }) => {
      if (issues.length > 0 || setting.default === undefined) return;
      const outcome = read(setting, setting.default);
      if ('problem' in outcome)
        issues.push({ code: 'custom', path: ['default'], message: outcome.problem, input: setting });
    });
}

/** A mistake in the owner's settings for a plugin. */
export class SettingError extends ConfigError {
  constructor(
    readonly setting: string,
    message: string,
  ) {
    super(message);
  }
}

/**
 * The owner's settings, checked against the manifest's and with its defaults.
 * `expand` gives nothing for a value that cannot be known yet, which is then left unchecked.
 */
export function resolveSettings(
  declared: Record<string, Setting>,
  given: Record<string, string>,
  expand: (written: string) => string | undefined,
): Record<string, SettingValue> {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(declared, name));
  if (unknown !== undefined) {
    const known = Object.keys(declared).join(', ') || 'none';
    throw new SettingError(unknown, `the plugin has no setting "${unknown.slice(0, 80)}". It has: ${known}.`);
  }
  const values: Record<string, SettingValue> = {};
  for (const [name, setting] of Object.entries(declared)) {
    let expanded: string | undefined;
    try {
      expanded = expand((Object.hasOwn(given, name) && given[name]) || '');
    } catch (error) {
      throw new SettingError(name, `setting ${name}: ${(error as Error).message}`);
    }
    if (expanded === undefined) continue;
    const written = expanded || setting.default;
    if (written === undefined) {
      if (setting.required)
        throw new SettingError(name, `the plugin needs the setting ${name}. ${setting.description}`.trim());
      continue;
    }
    const outcome = read(setting, written);
    if ('problem' in outcome) throw new SettingError(name, `setting ${name} ${outcome.problem}.`);
    values[name] = outcome.value;
  }
  return values;
}

const SECRET_NAME = /(^|_)(token|secret|password|passphrase|key|apikey)$/;

/** The values to keep out of results and logs. */
export function secretsIn(declared: Record<string, Setting>, values: Record<string, SettingValue>): string[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (declared[name]?.secret ?? SECRET_NAME.test(name)) return String(value);
    return URL.canParse(String(value)) ? new URL(String(value)).password || [] : [];
  });
}

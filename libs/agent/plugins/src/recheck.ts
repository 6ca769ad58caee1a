// The server checks these too, but by the offer that it last heard, which may be an earlier version's.
import { Refusal, type ToolCall } from '#agent/sources';
import type { Limits } from '#common/policy';
import type { Manifest } from './manifest.js';

/** An upgrade that drops or renames a dimension must not lift the limits that were set in it. */
export function requireEnforceable(limits: Limits, enforced: readonly string[]): void {
  const lapsed = Object.keys(limits).find((name) => name !== 'tools' && !enforced.includes(name));
  if (lapsed === undefined) return;
  throw new Refusal(
    'PERMISSION_DENIED',
    `The binding limits "${lapsed}", which this version of the plugin does not enforce. Ask an admin to edit the binding.`,
    `${lapsed}: not enforced`,
  );
}

/** The credentials that this version declares. Throws a `Refusal` if it requires one that is not there. */
export function declaredCredentials(
  manifest: Pick<Manifest, 'credentials'>,
  credentials: ToolCall['credentials'] = {},
): ToolCall['credentials'] {
  const given = Object.entries(manifest.credentials).flatMap(([name, { required }]) => {
    const value = Object.hasOwn(credentials, name) ? credentials[name] : undefined;
    if (value) return [[name, value] as const];
    if (!required) return [];
    throw new Refusal(
      'PERMISSION_DENIED',
      `The plugin needs the credential "${name}", and this binding has none. Ask an admin to choose one in the binding.`,
      `credentials: no ${name}`,
    );
  });
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

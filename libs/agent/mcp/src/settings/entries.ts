import type { AgentConfig, Section } from '#agent/config';
import { type Field, fieldNamed, type Fields, isIgnored, nearestName, plain } from './fields.js';
import { serverFields, serverSchema, toolFields } from './fields.js';

type Path = readonly PropertyKey[];
type Written = Record<string, unknown>;

/** Other programs' files hold their servers under one of these, and people paste them whole. */
const WRAPPERS = ['mcpservers', 'servers'];

const isMap = (value: unknown): value is Written =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A mistake in one server's settings. Its message has the file and line. */
export class SettingsError extends Error {}

/** One server as the owner wrote it. */
export class Entry {
  readonly warnings: string[] = [];
  /** The spelling and place of each field. */
  private readonly found = new Map<Field, { path: Path; value: unknown }>();
  private readonly faults: string[] = [];

  constructor(
    readonly section: Section,
    private readonly path: Path,
    private readonly written: unknown,
    private readonly key?: string,
  ) {
    if (isMap(written)) this.sort(written, []);
  }

  get name(): string {
    const written = this.found.get('name')?.value;
    return (this.key ?? (typeof written === 'string' ? written : '')).trim();
  }

  /** In another program's block, a few things mean what they mean there. */
  get isPasted(): boolean {
    return this.section.name === 'mcpServers' || WRAPPERS.includes(plain(String(this.path.at(-2))));
  }

  /** Read apart from the rest, so that a server that is switched off may have mistakes. */
  get isOff(): boolean {
    const read = (field: 'enabled' | 'disabled'): boolean | undefined =>
      serverFields[field].safeParse(this.found.get(field)?.value).data;
    return read('enabled') === false || read('disabled') === true;
  }

  fields(): Fields {
    if (!isMap(this.written))
      throw this.error(undefined, 'a server must hold "name: value" lines, with a command or a url.');
    if (this.faults.length > 0) throw new SettingsError(this.faults.join('\n'));
    const values = Object.fromEntries([...this.found].map(([field, { value }]) => [field, value]));
    const parsed = serverSchema.safeParse(values);
    if (parsed.success) return parsed.data;
    const lines = parsed.error.issues.map(({ path: [field, ...below], message }) => {
      const path = [...(this.found.get(field as Field)?.path ?? []), ...below];
      return this.describe(path, `${path.filter((step) => typeof step === 'string').join('.')} ${message}.`);
    });
    throw new SettingsError(lines.join('\n'));
  }

  error(field: Field | undefined, message: string, below: Path = []): SettingsError {
    const path = (field && this.found.get(field)?.path) ?? [];
    return new SettingsError(this.describe([...path, ...below], message));
  }

  private describe(path: Path, message: string): string {
    return this.section.describe([...this.path, ...path], message);
  }

  private sort(written: Written, above: Path): void {
    for (const [name, value] of Object.entries(written)) {
      const path = [...above, name];
      const isTools = above.length === 0 && plain(name) === 'tools';
      const field = isTools ? 'include' : fieldNamed(name);
      if (isTools && isMap(value)) this.sort(value, path);
      else if (field && (above.length === 0 || field in toolFields)) this.keep(field, path, value);
      else if (!isIgnored(name)) this.noteUnknown(name, path);
    }
  }

  private keep(field: Field, path: Path, value: unknown): void {
    const earlier = this.found.get(field);
    if (!earlier) this.found.set(field, { path, value });
    else if (JSON.stringify(earlier.value) !== JSON.stringify(value))
      this.faults.push(
        this.describe(path, `"${earlier.path.join('.')}" and "${path.join('.')}" disagree. Keep one.`),
      );
  }

  /** A slip fails the server, since a lost `exclude` would offer tools that the owner meant to hide. */
  private noteUnknown(name: string, path: Path): void {
    // In `{TOKEN:value}`, with no space, the name holds the value.
    const unknown = `"${name.replace(/[:=].*/s, '…').slice(0, 80)}" is not a setting of an MCP server`;
    const meant = nearestName(name);
    if (path.length > 1) {
      const known = Object.keys(toolFields);
      const hint = meant && known.includes(meant) ? `Did you mean "${meant}"?` : `Use ${known.join(', ')}.`;
      this.faults.push(this.describe(path, `${unknown}'s tools. ${hint}`));
    } else if (meant) this.faults.push(this.describe(path, `${unknown}. Did you mean "${meant}"?`));
    else this.warnings.push(this.describe(path, `${unknown}, so it is ignored.`));
  }
}

export function entriesOf({ sections }: AgentConfig): Entry[] {
  return [sections.mcp_servers, sections.mcpServers].flatMap((section) =>
    section.value === undefined ? [] : entriesIn(section, [], section.value),
  );
}

const isServer = (value: Written): boolean =>
  Object.entries(value).some(
    ([name, field]) => ['command', 'url'].includes(fieldNamed(name) ?? '') && !isMap(field),
  );

function entriesIn(section: Section, path: Path, value: unknown): Entry[] {
  if (Array.isArray(value))
    return value.flatMap((item: unknown, index) => {
      if (item === '' || item === 'null' || item === '~') return [];
      // `- wiki: {url: ...}`
      const isKeyed = isMap(item) && Object.keys(item).length === 1 && Object.values(item).every(isMap);
      return isKeyed
        ? entriesIn(section, [...path, index], item)
        : [new Entry(section, [...path, index], item)];
    });
  if (!isMap(value) || isServer(value)) return [new Entry(section, path, value)];
  return Object.entries(value).flatMap(([key, item]) => {
    // VS Code lists its prompts beside its servers.
    if (key === 'inputs' && Array.isArray(item)) return [];
    const isWrapper = WRAPPERS.includes(plain(key)) && isMap(item) && !isServer(item);
    return isWrapper
      ? entriesIn(section, [...path, key], item)
      : [new Entry(section, [...path, key], item, key)];
  });
}

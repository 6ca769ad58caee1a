import type { Machine } from '#agent/access';
import { compilePolicy, decideValue } from '#common/policy';
import { LINK_LIMITS, type OfferedResource } from '#common/protocol';
import type { Blanker } from '#agent/sources';
import { readTool, type Tool, Unusable } from './definitions.js';
import { elementsOf, membersOf, textOf } from '#common/json-text';
import type { ServerSettings } from './settings/server-settings.js';
import { Failed, type Requests } from './upstream/requests.js';

const METHOD_NOT_FOUND = -32601;
const MOST_PAGES = LINK_LIMITS.toolsPerResource;
/** All of an agent's definitions travel in one message, which one server must not fill. */
const DEFINITION_BYTES = 4 * 2 ** 20;

export interface Catalogue {
  tools: Map<string, Tool>;
  skipped: NonNullable<OfferedResource['skipped']>;
  /** The owner's patterns that match nothing, which are probably misspelt. */
  unmatched: string[];
}

/** Reads a server's tools, and keeps those that the owner lets it offer. */
export class CatalogueReader {
  constructor(
    private readonly settings: ServerSettings,
    private readonly machine: Machine,
    private readonly blanker: Blanker,
  ) {}

  async read(requests: Requests): Promise<Catalogue> {
    const { include, exclude, idempotent } = this.settings.tools;
    const [isIncluded, isExcluded, isIdempotent] = [
      this.matcher(include ?? ['*']),
      this.matcher(exclude),
      this.matcher(idempotent),
    ];
    const tools: Catalogue['tools'] = new Map();
    const skipped: Catalogue['skipped'] = [];
    const names: string[] = [];
    let bytes = 0;
    try {
      for await (const json of this.definitions(requests)) {
        const name = textOf(membersOf(json)?.get('name'));
        const shown = name ? this.blanker.text(name) : `#${names.length + 1}`;
        names.push(name ?? '');
        if (name && !(isIncluded(name) && !isExcluded(name) && this.machine.offers({ name, guards: [] })))
          continue;
        const tool = readTool(this.blanker.json(json));
        if (typeof tool === 'string') skipped.push({ name: shown, reason: tool });
        else if (tool.name !== name) skipped.push({ name: shown, reason: 'its name holds a secret' });
        else if (tools.has(name)) skipped.push({ name, reason: 'another tool has the same name' });
        else if ((bytes += Buffer.byteLength(tool.definition)) > DEFINITION_BYTES)
          throw new Unusable(`the definitions pass ${DEFINITION_BYTES / 2 ** 20} MiB. Use tools.include`);
        else tools.set(name, { ...tool, isIdempotent: tool.isIdempotent || isIdempotent(name) });
      }
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      skipped.unshift({ name: 'the rest of the list', reason: error.message });
    }
    const patterns = [...(include ?? []), ...exclude, ...idempotent];
    return { tools, skipped, unmatched: patterns.filter((pattern) => !names.some(this.matcher([pattern]))) };
  }

  private async *definitions(requests: Requests): AsyncGenerator<string> {
    const cursors = new Set<string>();
    const pages = new Set<string>();
    let count = 0;
    for (let params = ''; ;) {
      const { answer } = requests.send({
        method: 'tools/list',
        params,
        timeoutMs: this.settings.connectTimeoutMs,
      });
      const page = membersOf(await answer.catch(noToolsAtAll));
      const list = page?.get('tools');
      const definitions = list === 'null' ? [] : elementsOf(list);
      if (!definitions) throw new Failed('its answer holds no list of tools.');
      // A server that ignores the cursor gives its first page again.
      const first = definitions[0] ?? '';
      if (!pages.has(first)) yield* definitions;
      pages.add(first);
      const cursor = page?.get('nextCursor') ?? 'null';
      if (cursor === 'null' || cursor === '""') return;
      if (cursors.has(cursor)) throw new Unusable('the server gave the same cursor twice');
      count += definitions.length;
      if (cursors.add(cursor).size >= MOST_PAGES || count >= 10 * LINK_LIMITS.toolsPerResource)
        throw new Unusable('the list does not end');
      params = `"cursor":${cursor}`;
    }
  }

  /** The same globs as a binding's. */
  private matcher(tools: string[]): (name: string) => boolean {
    const policy = compilePolicy({ tools }, this.machine.settings.host);
    return (name) => decideValue(policy, 'tools', name).allowed;
  }
}

/** A server of prompts or resources alone. */
function noToolsAtAll(error: unknown): string {
  if (error instanceof Failed && error.code === METHOD_NOT_FOUND) return '{"tools":[]}';
  throw error;
}

import { stat } from 'node:fs/promises';
import { Minimatch } from 'minimatch';
import type { DiskAccess } from '#agent/access';
import { Gate } from '../gate.js';
import { PinnedFolder, withEntry } from '../pinned.js';
import {
  pathGuards,
  pathParameter,
  READS,
  textResult,
  ToolFailure,
  type Result,
  type Tool,
} from '../tool.js';
import { LineMatcher } from './line-matcher.js';
import { Search, type Query } from './search.js';

const DEFAULT_RESULTS = 200;
const DEFAULT_EXCLUDED = ['.git', 'node_modules'];
const SEARCHES_AT_ONCE = 4;

interface Args {
  path: string;
  name?: string;
  content?: string;
  regex?: boolean;
  ignore_case?: boolean;
  exclude?: string[];
  max_results?: number;
}

function nameTest({ name, ignore_case: nocase = false }: Args): Query['fitsName'] {
  if (name === undefined) return () => true;
  // Each further list multiplies the patterns, and a range can stand for millions.
  if (name.split('{').length > 2 || /\{.*\.\./.test(name)) {
    throw new ToolFailure('name can have one brace list, such as *.{js,ts}, and no range');
  }
  const glob = new Minimatch(name.replace(/^\.\//, ''), {
    dot: true,
    nonegate: true,
    nocomment: true,
    noext: true,
    nocase,
  });
  if (name.includes('/')) return (relative) => glob.match(relative);
  return (relative) => glob.match(relative.slice(relative.lastIndexOf('/') + 1));
}

function contentPattern(content: string, { regex, ignore_case: ignoreCase }: Args): RegExp {
  if (content.includes('\n'))
    throw new ToolFailure('content is matched within one line, so it cannot hold a line break');
  try {
    return new RegExp(
      regex ? content : content.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'),
      ignoreCase ? 'i' : '',
    );
  } catch (error) {
    throw new ToolFailure((error as Error).message);
  }
}

async function searchFiles(args: Args, disk: DiskAccess, signal: AbortSignal): Promise<Result> {
  const { path, content, exclude = DEFAULT_EXCLUDED, max_results: limit = DEFAULT_RESULTS } = args;
  const real = disk.resolve(path, 'read');
  const query: Query = {
    fitsName: nameTest(args),
    excluded: exclude,
    matcher: content === undefined ? undefined : new LineMatcher(contentPattern(content, args)),
    needle: content === undefined || args.regex || args.ignore_case ? undefined : Buffer.from(content),
    // One more shows whether the list is cut.
    wanted: limit + 1,
  };
  const search = new Search(query, disk, signal);
  try {
    if (query.matcher && (await stat(real)).isFile())
      await withEntry(real, (entry) => search.file(entry, path));
    else
      await PinnedFolder.open(real).use((folder) =>
        search.folder(folder, path.endsWith('/') ? path : `${path}/`),
      );
    await search.flush();
  } finally {
    await query.matcher?.close();
  }
  const { found, skipped, unreadable } = search;
  return textResult(
    found.slice(0, limit).join('\n') || '[No matches]',
    found.length > limit && `Cut after ${limit} results: narrow the search, or raise max_results.`,
    skipped.size > 0 && `Not searched: ${[...skipped].join(', ')}. Pass "exclude": [] to search everything.`,
    unreadable > 0 && `${unreadable} entries could not be read.`,
  );
}

export function createSearchFiles(): Tool<Args> {
  const gate = new Gate(SEARCHES_AT_ONCE, 'searches');
  return {
    name: 'search_files',
    title: 'Search files',
    description:
      'Searches a folder and everything below it by name, by content, or both. Without content it gives one path a line; ' +
      'with content, "path:line:text" for each matching line. Links are not followed, and binary files are not read.',
    parameters: {
      path: pathParameter('The folder, or one file to search by content'),
      name: {
        type: 'string',
        minLength: 1,
        maxLength: 256,
        description:
          'A glob for the whole name, such as "*.ts", or with a "/" for the path below the folder: "src/**/*.ts".',
      },
      content: { type: 'string', minLength: 1, maxLength: 1024, description: 'Text to find within a line.' },
      regex: { type: 'boolean', description: 'Read content as a JavaScript regular expression.' },
      ignore_case: { type: 'boolean', description: 'Applies to both name and content.' },
      exclude: {
        type: 'array',
        items: { type: 'string', maxLength: 256 },
        maxItems: 100,
        description: `Names of folders not to enter; ${DEFAULT_EXCLUDED.join(' and ')} by default.`,
      },
      max_results: {
        type: 'integer',
        minimum: 1,
        maximum: 10_000,
        description: `${DEFAULT_RESULTS} by default.`,
      },
    },
    required: ['path'],
    annotations: READS,
    guards: pathGuards('path'),
    run: (args, access, { signal }) => gate.run(signal, () => searchFiles(args, access.onDisk(), signal)),
  };
}

import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ConfigError, replaceFile } from '#agent/config';
import { writeArchive } from '../archive.js';
import { gatherFiles } from '../folder.js';
import { completeManifest, type Manifest, MANIFEST_FILE, parseManifest } from '../manifest.js';
import { interpreterOf, tryOut } from './support.js';

export interface Packed {
  file: string;
  manifest: Manifest;
  tools: string[];
  fileCount: number;
  leftOut: string[];
}

/** `output` is a file or a folder that exists. */
export async function packPlugin(
  folder: string,
  options: { output?: string; python?: string },
): Promise<Packed> {
  const manifestPath = join(folder, MANIFEST_FILE);
  if (!existsSync(manifestPath))
    throw new ConfigError(
      `${manifestPath} does not exist. Start a plugin with "gatehouse-agent plugin init".`,
    );
  const { files, leftOut } = gatherFiles(folder);
  const missing = (path: string): ConfigError =>
    new ConfigError(
      existsSync(join(folder, path))
        ? `${path} is left out of the plugin. Add the line "!${leftOut.find((left) => path.startsWith(left)) ?? path}" to .mstignore.`
        : `${join(folder, path)} does not exist. Name the file of tools as "main" in ${MANIFEST_FILE}.`,
    );
  const written = files.get(MANIFEST_FILE)?.content;
  if (!written) throw missing(MANIFEST_FILE);
  const manifest = parseManifest(manifestPath, written);
  if (!files.has(manifest.main)) throw missing(manifest.main);

  const { output = '.' } = options;
  const isFolder = output.endsWith('/') || statSync(output, { throwIfNoEntry: false })?.isDirectory();
  const file = resolve(output, isFolder ? `${manifest.name}.mst` : '');
  if (files.has(relative(folder, file)))
    throw new ConfigError(
      `${file} is one of the plugin's own files. Give the output a name that ends in .mst.`,
    );

  // From the gathered files and not from the folder, so that a needed file that was left out shows now.
  const tools = await tryOut({ manifest, files }, interpreterOf(options.python)).catch((error: unknown) => {
    const hint = leftOut.length > 0 ? `\nLeft out of the plugin: ${leftOut.slice(0, 20).join(', ')}` : '';
    throw new ConfigError((error as Error).message + hint);
  });
  files.set(MANIFEST_FILE, { content: completeManifest(written, tools), isProgram: false });
  const packed = await writeArchive(file, files);
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, packed, 0o644);
  return { file, manifest, tools, fileCount: files.size, leftOut };
}

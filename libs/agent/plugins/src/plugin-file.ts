import { readFile, stat } from 'node:fs/promises';
import { ConfigError } from '#agent/config';
import { ARCHIVE_LIMITS, type Files, readArchive, tooLarge } from './archive.js';
import { type Manifest, MANIFEST_FILE, parseManifest } from './manifest.js';

export interface Plugin {
  manifest: Manifest;
  files: Files;
}

/** Reads and checks a `.mst` file. None of its code runs. */
export async function readPlugin(path: string): Promise<Plugin & { packed: Buffer }> {
  const packed = await readPacked(path);
  const files = await readArchive(path, packed);
  const manifestFile = files.get(MANIFEST_FILE);
  if (!manifestFile) throw new ConfigError(`${path} is not a plugin: it has no ${MANIFEST_FILE} at its top.`);
  const manifest = parseManifest(`${MANIFEST_FILE} in ${path}`, manifestFile.content);
  if (!files.has(manifest.main)) throw new ConfigError(`${path} lacks its main file, ${manifest.main}.`);
  if (!manifest.tools)
    throw new ConfigError(`${MANIFEST_FILE} in ${path} lists no tools. Make it with "plugin pack".`);
  return { manifest, files, packed };
}

async function readPacked(path: string): Promise<Buffer> {
  try {
    const found = await stat(path);
    if (found.isDirectory())
      throw new ConfigError(
        `${path} is a folder. Make a .mst file of it with "gatehouse-agent plugin pack".`,
      );
    if (!found.isFile()) throw new ConfigError(`${path} is not a regular file.`);
    if (found.size > ARCHIVE_LIMITS.packedBytes) throw tooLarge(path, ARCHIVE_LIMITS.packedBytes);
    return await readFile(path);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw new ConfigError(
      code === 'ENOENT' ? `${path} does not exist.` : `${path} cannot be read: ${message}`,
    );
  }
}

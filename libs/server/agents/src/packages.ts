import { Injectable, type OnModuleInit } from '@nestjs/common';
import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentVersion } from '#common/contracts';
import { ApiError, builtFile, clip, Log, serverVersion, Settings } from '#server/core';

const CURRENT_PACKAGE = builtFile('agent/gatehouse-agent.tgz');

/** A version goes into the installer's text, so it may hold nothing that a shell would act on. */
const PACKAGE_NAME = /^(\d+\.\d+\.\d+[\w.+-]*)\.tgz$/;

/** The agent packages of this release, and of every other that has run on this data folder. */
@Injectable()
export class AgentPackages implements OnModuleInit {
  private readonly current = serverVersion();
  private readonly folder: string;
  /** This release's first, then the newest. */
  readonly versions: AgentVersion[] = [];

  constructor(
    settings: Settings,
    private readonly log: Log,
  ) {
    this.folder = join(settings.dataDir, 'agent-packages');
  }

  async onModuleInit(): Promise<void> {
    try {
      const bytes = await readFile(CURRENT_PACKAGE);
      this.list(this.current, bytes);
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const stored = (await readdir(this.folder)).flatMap((name) => PACKAGE_NAME.exec(name)?.[1] ?? []);
      stored.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
      for (const version of stored)
        if (version !== this.current) this.list(version, await readFile(this.fileOf(version)));
      const file = this.fileOf(this.current);
      if (stored.includes(this.current) && bytes.equals(await readFile(file))) return;
      await writeFile(`${file}.new`, bytes, { flush: true });
      await rename(`${file}.new`, file);
    } catch (error) {
      this.log.warn(`Cannot keep agent packages in ${this.folder}: ${(error as Error).message}`);
    }
  }

  async installer(): Promise<string> {
    const held = this.versions.map(({ version, sha256 }) => `${version}=${sha256}`).join(' ');
    return (await readFile(builtFile('agent/install.sh'), 'utf8')).replace('@HELD_PACKAGES@', held);
  }

  read(version = this.current): Promise<Buffer> {
    if (version === this.current) return readFile(CURRENT_PACKAGE);
    const held = this.versions.map((entry) => entry.version);
    if (held.includes(version)) return readFile(this.fileOf(version));
    throw new ApiError(
      'NOT_FOUND',
      `This server does not hold version "${clip(version, 64)}" of the agent. It holds ${held.join(', ')}.`,
    );
  }

  private list(version: string, bytes: Buffer): void {
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    this.versions.push({ version, sha256, current: version === this.current });
  }

  private fileOf(version: string): string {
    return join(this.folder, `${version}.tgz`);
  }
}

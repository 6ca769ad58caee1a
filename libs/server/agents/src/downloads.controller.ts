import { Controller, Query, StreamableFile } from '@nestjs/common';
import { IsString } from 'class-validator';
import type { AgentPackageQuery, AgentVersion, Page } from '#common/contracts';
import { MayBeAbsent, Route } from '#server/core';
import { AgentPackages } from './packages.js';

class PackageInput implements AgentPackageQuery {
  @MayBeAbsent() @IsString() version?: string;
}

@Controller()
export class DownloadsController {
  constructor(private readonly packages: AgentPackages) {}

  @Route('agentInstaller')
  async installer(): Promise<StreamableFile> {
    const script = Buffer.from(await this.packages.installer());
    return new StreamableFile(script, { type: 'text/x-shellscript; charset=utf-8' });
  }

  @Route('agentPackage')
  async package(@Query() { version }: PackageInput): Promise<StreamableFile> {
    return new StreamableFile(await this.packages.read(version), { type: 'application/gzip' });
  }

  @Route('agentVersions')
  versions(): Page<AgentVersion> {
    return { items: this.packages.versions, nextCursor: null };
  }
}

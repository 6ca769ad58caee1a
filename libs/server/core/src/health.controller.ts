import { Controller, Header, Optional, StreamableFile } from '@nestjs/common';
import { readFile } from 'node:fs/promises';
import { DataSource } from 'typeorm';
import { Route } from './access.js';
import { ApiError } from './api-error.js';
import { builtFile } from './build.js';
import { ServerCertificate } from './tls/server-certificate.js';

@Controller()
export class HealthController {
  constructor(
    private readonly database: DataSource,
    @Optional() private readonly certificate?: ServerCertificate,
  ) {}

  @Route('health')
  health(): { status: 'ok' } {
    return { status: 'ok' };
  }

  @Route('ready')
  async ready(): Promise<{ status: 'ok' }> {
    await this.database.query('SELECT 1');
    return { status: 'ok' };
  }

  @Route('serverCertificate')
  serverCertificate(): StreamableFile {
    if (!this.certificate)
      throw new ApiError('NOT_FOUND', 'This server has no certificate: it speaks plain http.');
    // The parsed certificate, since the admin's file may hold the key too.
    return new StreamableFile(Buffer.from(this.certificate.leaf.toString()), {
      type: 'application/x-pem-file',
    });
  }

  @Route('openApi')
  @Header('content-type', 'application/json')
  openApi(): Promise<Buffer> {
    return readFile(builtFile('openapi.json'));
  }
}

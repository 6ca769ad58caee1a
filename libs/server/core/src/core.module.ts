import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_PIPE } from '@nestjs/core';
import { DataSource } from 'typeorm';
import { Gates } from './access.js';
import { DatabaseAddress } from './database.js';
import { DirectRoutes } from './direct-routes.js';
import { ErrorFilter } from './error-filter.js';
import { HealthController } from './health.controller.js';
import { Installation } from './installation.js';
import { Log } from './log.js';
import { PolicyVersions } from './policy-versions.js';
import { Settings } from './settings.js';
import { ServerCertificate } from './tls/server-certificate.js';
import { InputPipe } from './validation.js';

/** What exists before Nest starts, so that a fault in it gets a plain message. */
export interface Foundation {
  settings: Settings;
  log: Log;
  gates: Gates;
  address: DatabaseAddress;
  database: DataSource;
  installation: Installation;
  /** Undefined on plain http. */
  certificate?: ServerCertificate;
}

@Module({})
export class CoreModule {
  static on(foundation: Foundation): DynamicModule {
    const shared = [
      { provide: Settings, useValue: foundation.settings },
      { provide: Log, useValue: foundation.log },
      { provide: Gates, useValue: foundation.gates },
      { provide: DatabaseAddress, useValue: foundation.address },
      { provide: DataSource, useValue: foundation.database },
      { provide: Installation, useValue: foundation.installation },
      ...(foundation.certificate ? [{ provide: ServerCertificate, useValue: foundation.certificate }] : []),
      PolicyVersions,
      DirectRoutes,
      ErrorFilter,
    ];
    return {
      module: CoreModule,
      global: true,
      controllers: [HealthController],
      providers: [
        ...shared,
        { provide: APP_FILTER, useExisting: ErrorFilter },
        { provide: APP_PIPE, useClass: InputPipe },
      ],
      exports: shared,
    };
  }
}

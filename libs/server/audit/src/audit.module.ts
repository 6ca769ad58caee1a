import { Module } from '@nestjs/common';
import { DatabaseAddress, Installation, Settings } from '#server/core';
import { AuditController } from './audit.controller.js';
import { Audit } from './audit.js';
import { Checkpoints } from './checkpoints.js';
import { Journal } from './journal.js';
import { ChainKeeper } from './keeper.js';
import { AuditNews } from './news.js';
import { AuditReader } from './reader.js';
import { Redactor } from './redactor.js';
import { Refusals } from './refusals.js';
import { AuditVerifier } from './verifier.js';
import { AuditWriter } from './writer.js';

const redactor = {
  provide: Redactor,
  inject: [Settings, DatabaseAddress, Installation],
  useFactory: (settings: Settings, address: DatabaseAddress, installation: Installation): Redactor =>
    new Redactor([settings.adminToken, address.password, installation.signingKey.secret]),
};

@Module({
  controllers: [AuditController],
  providers: [
    Audit,
    AuditNews,
    AuditReader,
    AuditVerifier,
    AuditWriter,
    ChainKeeper,
    Checkpoints,
    Journal,
    redactor,
    Refusals,
  ],
  exports: [Audit, AuditNews, Redactor, Refusals],
})
export class AuditModule {}

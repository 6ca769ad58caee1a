import { Body, Controller, Query } from '@nestjs/common';
import { Transform } from 'class-transformer';
import { Length } from 'class-validator';
import {
  type Credential,
  CREDENTIAL_LENGTH,
  type CredentialRequest,
  type CredentialValue,
  type KeyRotation,
  type Page,
} from '#common/contracts';
import { type Caller, From, Id, IsName, Route, SearchInput } from '#server/core';
import { Credentials } from './credentials.js';
import { Vault } from './vault.js';

const { min, max } = CREDENTIAL_LENGTH;

class ValueInput implements CredentialValue {
  // Not `Trimmed`, which also normalises Unicode and so could change a password.
  @Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? value.trim() : value))
  @Length(min, max, { message: `value must be text of ${min} to ${max} characters` })
  value!: string;
}

class CredentialInput extends ValueInput implements CredentialRequest {
  @IsName() name!: string;
}

@Controller()
export class CredentialsController {
  constructor(
    private readonly credentials: Credentials,
    private readonly vault: Vault,
  ) {}

  @Route('listCredentials')
  list(@From() caller: Caller, @Query() query: SearchInput): Promise<Page<Credential>> {
    return this.credentials.list(caller, query);
  }

  @Route('createCredential')
  create(@From() caller: Caller, @Body() input: CredentialInput): Promise<Credential> {
    return this.credentials.create(caller, input);
  }

  @Route('getCredential')
  get(@From() caller: Caller, @Id('credential') id: string): Promise<Credential> {
    return this.credentials.get(caller, id);
  }

  @Route('replaceCredential')
  replace(
    @From() caller: Caller,
    @Id('credential') id: string,
    @Body() { value }: ValueInput,
  ): Promise<Credential> {
    return this.credentials.replace(caller, id, value);
  }

  @Route('deleteCredential')
  delete(@From() caller: Caller, @Id('credential') id: string): Promise<void> {
    return this.credentials.delete(caller, id);
  }

  @Route('rotateCredentialKey')
  rotateKey(@From() caller: Caller): Promise<KeyRotation> {
    return this.vault.rotate(caller);
  }
}

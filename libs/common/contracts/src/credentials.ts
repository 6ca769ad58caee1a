import type { Named } from './agents.js';

/** Shorter values could not be blanked in results without damage to ordinary text. */
export const CREDENTIAL_LENGTH = { min: 8, max: 16_384 } as const;

export interface CredentialValue {
  /** 8 to 16,384 characters, once white space around it is removed. It can never be read back. */
  value: string;
}

export interface CredentialRequest extends Named, CredentialValue {}

/** A binding that has chosen a credential. */
export interface CredentialUse {
  bindingId: string;
  botId: string;
  botName: string;
  resourceName: string;
}

export interface Credential {
  id: string;
  name: string;
  createdAt: string;
  /** When its value was last set. */
  updatedAt: string;
  usedBy: CredentialUse[];
}

export interface KeyRotation {
  /** The fingerprint of the key that now encrypts them all. */
  keyId: string;
  /** How many were encrypted again, in all workspaces. */
  credentials: number;
  /** With `setting`, the older keys may now be taken out of `GATEHOUSE_CREDENTIAL_KEY`. */
  keySource: 'file' | 'setting';
}

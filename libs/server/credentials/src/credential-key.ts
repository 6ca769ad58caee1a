import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The row that a value belongs to. Copied into any other, it does not open. */
export interface Owner {
  workspaceId: string;
  id: string;
}

const associatedData = ({ workspaceId, id }: Owner): Buffer => Buffer.from(`credential ${workspaceId} ${id}`);

export class CredentialKey {
  /** A fingerprint, which tells nothing of the key. */
  readonly id: string;

  constructor(private readonly bytes: Buffer = randomBytes(32)) {
    this.id = createHmac('sha256', bytes).update('key id').digest('hex').slice(0, 16);
  }

  get hex(): string {
    return this.bytes.toString('hex');
  }

  seal(owner: Owner, value: string): { keyId: string; sealed: Buffer } {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.bytes, nonce).setAAD(associatedData(owner));
    const sealed = Buffer.concat([nonce, cipher.update(value, 'utf8'), cipher.final(), cipher.getAuthTag()]);
    return { keyId: this.id, sealed };
  }

  /** Undefined if it was altered, or sealed for another row or with another key. */
  open(owner: Owner, sealed: Buffer): string | undefined {
    try {
      const decipher = createDecipheriv(CIPHER, this.bytes, sealed.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(associatedData(owner)).setAuthTag(sealed.subarray(-TAG_BYTES));
      return Buffer.concat([
        decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]).toString();
    } catch {
      return undefined;
    }
  }
}

import type { Transport } from '@modelcontextprotocol/client';
import type { Carrier, Requests } from './requests.js';

/** One process or session of a server. Our own requests and those of the SDK's client share it. */
export interface Wire extends Carrier {
  readonly transport: Transport;
  /** The end of what the program printed besides its messages, which may hold secrets. */
  readonly output: string;
  /** Whether requests that were sent can still be answered once the wire is lost. */
  readonly outlivesLoss: boolean;
  close(): Promise<void>;
}

export interface WireOwner {
  readonly requests: Requests;
  /** The wire is of no more use. `cause` is a sentence for the owner. */
  lose(cause: string): void;
  /** Something went wrong that may or may not mean that the server is gone. */
  doubt(): void;
}

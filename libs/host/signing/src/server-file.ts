import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const serverFile = (dataDir: string): string => join(dataDir, 'server.json');

/** Leaves the server's address where commands on the same machine can find it. */
export function announceServerUrl(dataDir: string, url: string, fingerprint?: string): void {
  writeFileSync(serverFile(dataDir), `${JSON.stringify({ url, fingerprint })}\n`, { mode: 0o600 });
}

export function localServerUrl(dataDir: string): string {
  if (!existsSync(serverFile(dataDir))) {
    throw new Error(
      `No server has run in ${dataDir}, or this user cannot read it. Start one with "gatehouse serve", or name its folder with --data-dir.`,
    );
  }
  return (JSON.parse(readFileSync(serverFile(dataDir), 'utf8')) as { url: string }).url;
}

/** The fingerprint of the server in this data folder, if that is the one at `url` and this user may read it. */
export function localFingerprint(dataDir: string, url: string): string | undefined {
  try {
    const announced = JSON.parse(readFileSync(serverFile(dataDir), 'utf8')) as {
      url: string;
      fingerprint?: string;
    };
    return announced.url === url ? announced.fingerprint : undefined;
  } catch {
    return undefined;
  }
}

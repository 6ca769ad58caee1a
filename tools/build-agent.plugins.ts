// Packs the plugins that come with the agent, with the agent that has just been built.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function packPlugins(root: string, program: string, output: string): void {
  // Packing tries the code in the agent's own folder, which must not be the developer's.
  const home = mkdtempSync(join(tmpdir(), 'gatehouse-plugins-'));
  try {
    for (const folder of readdirSync(join(root, 'plugins'), { withFileTypes: true })) {
      if (!folder.isDirectory()) continue;
      const args = [program, 'plugin', 'pack', join(root, 'plugins', folder.name), '--output', `${output}/`];
      execFileSync(process.execPath, args, { env: { ...process.env, HOME: home } });
    }
  } finally {
    rmSync(home, { recursive: true });
  }
}

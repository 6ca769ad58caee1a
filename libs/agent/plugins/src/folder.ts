import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import { readText } from '#agent/config';
import { ARCHIVE_LIMITS, type Files, PathChecker, tooLarge } from './archive.js';

/** Hidden files, the usual homes of secrets, and what tools leave behind. */
const LEFT_OUT = `
.*
*.env
*.pem
*.key
*.p12
*.pfx
id_rsa*
id_ecdsa*
id_ed25519*
credentials.json
secrets.json
secrets.y*ml
secrets.toml
agent.yaml*
*.mst
*~
__pycache__/
/venv/
/node_modules/gatehouse
`;

export interface Gathered {
  files: Files;
  leftOut: string[];
}

/** The files of a plugin's folder that belong in its archive. */
export function gatherFiles(folder: string): Gathered {
  const rulesIn = (file: string): string[] =>
    existsSync(join(folder, file)) ? readText(join(folder, file)).split(/\r\n?|\n/) : [];
  // Git's rules know the project's own secrets. Its libraries are no secret, and the plugin needs them.
  const git = ignore.default().add(rulesIn('.gitignore'));
  const usual = ignore.default().add(LEFT_OUT);
  const own = ignore.default().add(rulesIn('.mstignore'));
  const isLeftOut = (path: string): boolean => {
    const { ignored, unignored } = own.test(path);
    if (ignored || unignored) return ignored;
    return usual.ignores(path) || (!path.startsWith('node_modules/') && git.ignores(path));
  };

  const paths = new PathChecker(folder);
  const gathered: Gathered = { files: new Map(), leftOut: [] };
  let bytes = 0;
  const walk = (below: string): void => {
    for (const entry of readdirSync(join(folder, below), { withFileTypes: true })) {
      const path = below + entry.name + (entry.isDirectory() ? '/' : '');
      if (isLeftOut(path)) {
        gathered.leftOut.push(path);
        continue;
      }
      paths.admit(path, entry.isDirectory());
      if (entry.isDirectory()) walk(path);
      else if (entry.isFile()) {
        const { size, mode } = statSync(join(folder, path));
        if ((bytes += size) > ARCHIVE_LIMITS.unpackedBytes)
          throw tooLarge(folder, ARCHIVE_LIMITS.unpackedBytes);
        gathered.files.set(path, {
          content: readFileSync(join(folder, path)),
          isProgram: (mode & 0o100) !== 0,
        });
      } else {
        // Following a link could pack any file of the machine.
        const kind = entry.isSymbolicLink() ? 'a link' : 'a special file';
        throw paths.refusal(path, `is ${kind}. Put a copy in its place, or name it in .mstignore`);
      }
    }
  };
  walk('');
  gathered.leftOut.sort();
  return gathered;
}

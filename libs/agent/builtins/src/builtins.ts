import type { Machine } from '#agent/access';
import { AGENT_RESOURCE, type Source, type SourcePlan } from '#agent/sources';
import { listDirectory } from './files/list-directory.js';
import { deleteFile, moveFile } from './files/move-and-delete.js';
import { readFile } from './files/read-file.js';
import { createSearchFiles } from './files/search-files.js';
import { editFile, writeFile } from './files/write-and-edit.js';
import { createShell } from './shell/run-shell.js';
import { createSystemInfo } from './system-info.js';
import { serveTools } from './serve-tools.js';

export interface BuiltinGroups {
  system_info: boolean;
  file_ops: boolean;
  shell_exec: boolean;
}

export function planBuiltins(groups: BuiltinGroups, machine: Machine): SourcePlan {
  const { system_info, file_ops, shell_exec } = groups;
  return {
    id: 'builtins',
    settings: { system_info, file_ops, shell_exec },
    async open(events) {
      const builtins = await createBuiltins(groups, machine);
      for (const warning of builtins.warnings) events.warn(warning);
      return builtins;
    },
  };
}

/** The agent's own tools for files and commands. */
export async function createBuiltins(
  groups: BuiltinGroups,
  machine: Machine,
): Promise<Source & { warnings: string[] }> {
  const shell = groups.shell_exec ? await createShell(machine.settings) : undefined;
  const { offered, call } = serveTools(machine, [
    ...(groups.system_info ? [createSystemInfo(machine.settings.host)] : []),
    ...(groups.file_ops
      ? [readFile, writeFile, editFile, listDirectory, createSearchFiles(), moveFile, deleteFile]
      : []),
    ...(shell?.tool ? [shell.tool] : []),
  ]);
  return {
    offer: {
      ...AGENT_RESOURCE,
      dimensions: ['paths', 'commands', 'images'],
      ...(shell?.tool && { confinement: shell.confinement }),
      tools: offered,
    },
    warnings: shell?.warnings ?? [],
    call,
    close: async () => shell?.close(),
  };
}

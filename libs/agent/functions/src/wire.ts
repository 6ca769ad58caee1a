import type { MachineSettings } from '#agent/access';

// The agent and a child exchange lines: a verb, a number and JSON bodies, with a tab before each but the first.
// Arguments and results stay text, so the agent neither parses nor rounds them. libs/sdk/python speaks this too.
//
//   To the child                                    From the child
//   start   0   Start                               ready     0   DeclaredTool[]
//   hidden  0   paths that no tool may see          failed    0   why the file did not load
//   call    id  CallHeader, arguments, limits       imported  0   a file that the code depends on
//   cancel  id                                      heard     id  (answers a cancel at once)
//   answer  n   whether question n is allowed       allows    id  [n, dimension, value]
//                                                   progress  id  Progress
//                                                   result    id  the MCP result
//                                                   threw     id  the trace

export interface Start {
  file: string;
  /** The folder under `tools` in which the file was found. */
  root: string;
  settings: Record<string, unknown>;
  machine: MachineSettings;
}

export interface DeclaredGuard {
  argument: string;
  dimension: string;
  isOnlyRead?: boolean;
}

export interface DeclaredTool {
  /** The MCP definition as JSON. */
  definition: string;
  /** Absent when the author has not said. */
  guards?: DeclaredGuard[];
  secretArguments: string[];
  /** The file that defines it, where the child can tell. */
  origin?: string;
}

export interface CallHeader {
  tool: string;
  /** Takes the place of the guarded arguments. */
  checked?: Record<string, unknown>;
  credentials?: Readonly<Record<string, string>>;
  progress?: boolean;
}

export function splitLine(line: string): [verb: string, id: number, ...bodies: string[]] {
  const [verb = '', id, ...bodies] = line.split('\t');
  return [verb, Number(id), ...bodies];
}

import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '#agent/access';
import { AGENT_DIR, programFolder } from '#agent/config';
import { nameOf } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import { isSameFile } from './agent-files.js';
import { birthOf } from './process-birth.js';

// Each running agent keeps a file that says how it fares. The other commands read that, so it needs no socket.

const RUN_DIR = join(AGENT_DIR, 'run');

export const STARTERS = ['foreground', 'background', 'systemd', 'launchd'] as const;
export type Starter = (typeof STARTERS)[number];

export interface SourceState extends Pick<OfferedResource, 'source' | 'label' | 'failure' | 'confinement'> {
  tools: string[];
  skipped: { name: string; reason: string }[];
}

export interface AgentState {
  link: 'connecting' | 'connected' | 'disabled' | 'stopping';
  /** Why the link is down. */
  cause?: string;
  url?: string;
  /** The owner's name for the agent, and the server's. */
  name?: string;
  nameOnServer?: string;
  /** Why the file as last saved is not in force. */
  configError?: string;
  sources: SourceState[];
}

export interface AgentProcess {
  pid: number;
  birth: string | undefined;
  startedBy: Starter;
}

export interface RunRecord extends AgentProcess, AgentState {
  configFile: string;
  logFile: string;
  version: string;
  startedAt: string;
  /** An upgrade leaves it in place. */
  programFolder: string;
}

export function stateOfSource(offer: OfferedResource): SourceState {
  const { source, label, failure, confinement, tools, skipped = [] } = offer;
  return { source, label, failure, confinement, tools: tools.map(nameOf), skipped };
}

export const isAlive = ({ pid, birth }: AgentProcess): boolean =>
  birth !== undefined && birthOf(pid) === birth;

function storedRecords(): RunRecord[] {
  return (attempt(() => readdirSync(RUN_DIR)) ?? [])
    .filter((name) => name.endsWith('.json'))
    .flatMap(
      (name) => attempt(() => JSON.parse(readFileSync(join(RUN_DIR, name), 'utf8')) as RunRecord) ?? [],
    );
}

const fileOf = (pid: number): string => join(RUN_DIR, `${pid}.json`);

export const runningAgents = (): RunRecord[] =>
  storedRecords().filter((record) => record.pid !== process.pid && isAlive(record));

export function findRunning(configFile: string): RunRecord | undefined {
  return runningAgents().find((record) => isSameFile(record.configFile, configFile));
}

/** Keeps this process's record, until it exits. */
export class Recorder {
  private readonly record: RunRecord;
  private written = '';

  constructor(facts: Pick<RunRecord, 'configFile' | 'logFile' | 'version' | 'startedBy'>) {
    const { pid } = process;
    const startedAt = new Date().toISOString();
    this.record = {
      pid,
      birth: birthOf(pid),
      ...facts,
      startedAt,
      programFolder: programFolder(),
      link: 'connecting',
      sources: [],
    };
    for (const left of storedRecords()) if (!isAlive(left)) attempt(() => rmSync(fileOf(left.pid)));
    process.on('exit', () => attempt(() => rmSync(fileOf(pid))));
  }

  /** False if it could not be written. An agent serves all the same on a full or read-only disk. */
  update(change: Partial<AgentState>): boolean {
    const text = JSON.stringify(Object.assign(this.record, change));
    if (text === this.written) return true;
    const file = fileOf(this.record.pid);
    try {
      mkdirSync(RUN_DIR, { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.tmp`, text, { mode: 0o600 });
      renameSync(`${file}.tmp`, file);
    } catch {
      return false;
    }
    this.written = text;
    return true;
  }
}

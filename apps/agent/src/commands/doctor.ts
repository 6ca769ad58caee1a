import { existsSync, statSync } from 'node:fs';
import { type AgentConfig, backupOf, ConfigError, loadConfig } from '#agent/config';
import { commandFor, envFileOf, shellWord } from '../agent-files.js';
import { failed, type Finding, ok, skipped, warning } from '../doctor/finding.js';
import { checkNetwork } from '../doctor/network.js';
import { checkSources } from '../doctor/sources.js';
import { applyEnvFile } from '../env-file.js';
import { EXIT } from '../exit-codes.js';
import { findRunning, type RunRecord } from '../run-record.js';
import { installedService } from '../service/service.js';
import { variablesLackedByService } from '../service/variables.js';
import { printJson, printUnder } from '../terminal.js';

export async function doctor({ config: file, json }: { config: string; json?: boolean }): Promise<number> {
  const findings: Finding[] = [];
  for await (const batch of examine(file)) {
    findings.push(...batch);
    if (!json) batch.forEach(show);
  }
  const isWell = findings.every(({ status }) => status !== 'failed');
  if (json) printJson({ ok: isWell, checks: findings });
  return isWell ? EXIT.ok : EXIT.failed;
}

async function* examine(file: string): AsyncGenerator<Finding[]> {
  let config: AgentConfig;
  try {
    config = loadConfig(file);
    applyEnvFile(file);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const remedy = existsSync(file)
      ? 'Correct that, and run this again.'
      : "Run the server's install command, or name the file with -c.";
    yield [failed('config', error.message, remedy), skipped('the rest')];
    return;
  }
  yield [
    ok('config', file),
    ...config.warnings.map((text) => warning('config', text)),
    ...checkModes(file),
    ...checkService(file, config),
  ];
  const network = await checkNetwork(config);
  const running = findRunning(file);
  yield [
    ...network,
    ...checkAgent(
      file,
      running,
      network.every(({ status }) => status !== 'failed'),
    ),
  ];
  yield await checkSources(file, config, running);
}

function checkModes(configFile: string): Finding[] {
  return [configFile, backupOf(configFile), envFileOf(configFile)].flatMap((file) => {
    const mode = (statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o777;
    if ((mode & 0o077) === 0) return [];
    const isWritable = (mode & 0o022) !== 0;
    const harm = isWritable ? 'change what the agent runs' : 'read its secrets';
    return (isWritable ? failed : warning)(
      'config',
      `${file} has mode ${mode.toString(8)}, so other users may ${harm}.`,
      `chmod 600 ${shellWord(file)}`,
    );
  });
}

function checkService(file: string, config: AgentConfig): Finding[] {
  const service = installedService(file);
  if (!service) return [];
  const lacked = variablesLackedByService(file, config);
  if (lacked.length === 0) return [ok('service', service.file)];
  return [
    warning(
      'service',
      `${service.name} does not get ${lacked.join(', ')}.`,
      `Put NAME=value lines in ${envFileOf(file)}`,
    ),
  ];
}

function checkAgent(file: string, running: RunRecord | undefined, isReachable: boolean): Finding[] {
  const restart = commandFor(file, 'restart');
  if (!running) return [warning('process', 'No agent is running with this file.', restart)];
  if (running.link === 'connected') return [ok('process', `${running.pid} is connected.`)];
  if (!isReachable) return [skipped('process')];
  const message = `${running.pid} is not connected, though the server can be reached from this shell: ${running.cause ?? running.link}`;
  return [
    warning(
      'process',
      message,
      `It redials within seconds. If that fails, put this shell's proxy variables in ${envFileOf(file)}, or run: ${restart}`,
    ),
  ];
}

function show({ check, status, message, remedy }: Finding): void {
  const head = (status === 'failed' ? 'FAILED' : status).padEnd(9) + check.padEnd(13);
  printUnder(head, message.trimEnd() + (remedy ? `\nRemedy: ${remedy}` : ''));
}

import { commandFor, logFileOf } from '../agent-files.js';
import { findProcess } from '../background.js';
import { STATUS_EXIT } from '../exit-codes.js';
import { LogReader } from '../log-file.js';
import { findRunning, type RunRecord, runningAgents, type SourceState } from '../run-record.js';
import { installedService } from '../service/service.js';
import { print, printJson, printUnder } from '../terminal.js';

export function status({ config, json }: { config: string; json?: boolean }): number {
  const record = findRunning(config);
  const service = installedService(config)?.name ?? null;
  if (!record) return withoutRecord(config, service, json);

  if (json) printJson({ running: true, ...record, birth: undefined, service });
  else describe(record);
  if (record.link !== 'connected') return STATUS_EXIT.notConnected;
  const isDegraded = record.configError ?? record.sources.some(({ failure }) => failure);
  return isDegraded ? STATUS_EXIT.degraded : STATUS_EXIT.ok;
}

function withoutRecord(configFile: string, service: string | null, json: boolean | undefined): number {
  const older = findProcess(configFile);
  const logFile = logFileOf(configFile);
  const lastLogLine = new LogReader(logFile).read().at(-1) ?? null;
  const others = runningAgents().map((other) => other.configFile);
  if (json)
    printJson({
      running: Boolean(older),
      pid: older?.pid,
      configFile,
      logFile,
      service,
      lastLogLine,
      others,
    });
  else {
    print(
      older
        ? `An agent of an earlier version is running (process ${older.pid}).`
        : `No agent is running with ${configFile}`,
    );
    if (lastLogLine) print(`The log ends with: ${lastLogLine}`);
    print(
      `To ${older ? 'replace' : 'start'} it${service ? ` as ${service}` : ''}: ${commandFor(configFile, 'restart')}`,
    );
    for (const other of others) print(`Another agent is running: ${commandFor(other, 'status')}`);
  }
  return older ? STATUS_EXIT.notConnected : STATUS_EXIT.notRunning;
}

function describe(record: RunRecord): void {
  const { name, nameOnServer, startedBy, configError, cause } = record;
  const how = startedBy.endsWith('ground') ? `in the ${startedBy}` : `as a ${startedBy} service`;
  const row = (label: string, text: string): void => printUnder(label.padEnd(10), text);
  const alias = name && nameOnServer && name !== nameOnServer ? ` ("${nameOnServer}" on the server)` : '';
  row('Agent', `${name ?? nameOnServer ?? 'not named yet'}${alias}, version ${record.version}`);
  row('Running', `${how} since ${record.startedAt} (process ${record.pid})`);
  const url = record.url ?? 'the server';
  const link = {
    connected: `connected to ${url}`,
    connecting: cause ? `not connected to ${url}: ${cause}` : `connecting to ${url}`,
    disabled: `an admin has disabled this agent on ${url}`,
    stopping: 'stopping once running calls finish',
  };
  row('Link', link[record.link]);
  row('Settings', record.configFile + (configError ? `\nThe last save is not in force: ${configError}` : ''));
  row('Log', record.logFile);
  print('');
  record.sources.forEach(describeSource);
}

function describeSource({ label, failure, tools, skipped }: SourceState): void {
  const count = `${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}`;
  print(`${label}: ${failure ? 'down' : count}`);
  if (failure || tools.length > 0) printUnder('  ', failure || tools.join(', '));
  for (const { name, reason } of skipped) printUnder('  ', `Left out ${name}: ${reason}`);
}

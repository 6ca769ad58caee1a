import { appendFileSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { appendToLog, LOG_BYTES, LogReader } from './log-file.js';

test('a log stays within two files, and its follower loses no line to a rotation', () => {
  const folder = mkdtempSync(join(tmpdir(), 'gatehouse-'));
  const file = join(folder, 'agent.log');
  const reader = new LogReader(file);
  const lines = Array.from({ length: 400 }, (_, index) => `${index} ${'é'.repeat(4000)}`);
  const seen = reader.read();
  for (const [index, line] of lines.entries()) {
    appendToLog(file, `${line}\n`);
    if (index % 50 === 49) seen.push(...reader.read());
  }
  expect(seen).toEqual(lines);
  expect(readdirSync(folder)).toEqual(['agent.log', 'agent.log.1']);
  for (const name of readdirSync(folder))
    expect(statSync(join(folder, name)).size).toBeLessThanOrEqual(LOG_BYTES);

  appendFileSync(file, 'half');
  expect(reader.read()).toEqual([]);
  appendFileSync(file, ' a line\n');
  expect(reader.read()).toEqual(['half a line']);
  reader.close();
  rmSync(folder, { recursive: true });
});

import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { until } from '#testing/harness';
import { LineProcess, LineSplitter } from './index.js';

function start(script: string, ownChannel = false) {
  const lines: string[] = [];
  const program = new LineProcess({
    argv: ['sh', '-c', script],
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    maxLineBytes: 1000,
    ownChannel,
    onLine: (line) => lines.push(line),
    onOverlong: () => lines.push('(overlong)'),
  });
  return { program, lines };
}

const isRunning = (pid: string) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

test('lines come whole wherever the chunks are cut, and an overlong one harms no other', () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '界', '😀', '\u2028', '\r'), maxLength: 30 });
  fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 70 }), (sent, size) => {
      const got: (string | null)[] = [];
      const splitter = new LineSplitter(20, {
        onLine: (text) => got.push(text),
        onOverlong: () => got.push(null),
      });
      const bytes = Buffer.from(sent.map((text) => `${text}\n`).join(''));
      for (let at = 0; at < bytes.length; at += size) splitter.add(bytes.subarray(at, at + size));
      expect(got).toEqual(sent.map((text) => (Buffer.byteLength(text) > 20 ? null : text)));
    }),
    { seed: 1 },
  );
});

test('gives the exit code and the end of stderr', async () => {
  const { program, lines } = start('read -r line; echo "got $line"; echo broken >&2; exit 3');
  program.send('this');
  expect(await program.ended).toEqual({ code: 3, output: 'broken' });
  expect(lines).toEqual(['got this']);
});

test('on its own channel, a print is no line', async () => {
  const { program, lines } = start('echo stray; read -r line <&4; echo "$line" >&4', true);
  program.send('this');
  expect(await program.ended).toEqual({ code: 0, output: 'stray' });
  expect(lines).toEqual(['this']);
});

test('a stop ends a program that ignores it, and its children', async () => {
  const { program, lines } = start("trap '' TERM; sleep 1000 & echo $!; wait");
  await until('it has a child', () => lines.length > 0);
  expect(isRunning(lines[0])).toBe(true);
  expect((await program.stop()).code).toBe(137);
  await until('the child has ended', () => !isRunning(lines[0]));
});

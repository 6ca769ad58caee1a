import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { pack } from 'tar-stream';
import { ARCHIVE_LIMITS, PathChecker, readArchive, writeArchive } from './archive.js';

async function archiveOf(...headers) {
  const entries = pack();
  for (const header of headers) entries.entry(typeof header === 'string' ? { name: header } : header, '');
  entries.finalize();
  return gzipSync(await buffer(entries));
}

const file = (text, isProgram = false) => ({ content: Buffer.from(text), isProgram });
const sample = new Map([
  ['plugin.yaml', file('name: a')],
  ['bin/run', file('#!/bin/sh', true)],
  ['empty', file('')],
  [`${'deep/'.repeat(60)}报告.txt`, file('x'.repeat(5000))],
]);
const read = (packed) => readArchive('a.mst', packed);

it('gives back what was written, in the same bytes whatever the order', async () => {
  const packed = await writeArchive('a.mst', sample);
  expect(await read(packed)).toEqual(sample);
  expect(await writeArchive('a.mst', new Map([...sample].reverse()))).toEqual(packed);
});

it('reads what "tar -czf a.mst ." writes', async () => {
  const folder = (name) => ({ name, type: 'directory' });
  const files = await read(await archiveOf(folder('./'), './a/b', folder('./a/'), './c'));
  expect([...files.keys()]).toEqual(['a/b', 'c']);
});

it.each([
  [['../a'], "leaves the plugin's folder"],
  [['a/../../b'], "leaves the plugin's folder"],
  [[`${'long/'.repeat(60)}../b`], "leaves the plugin's folder"],
  [[{ name: '../a', type: 'directory' }], "leaves the plugin's folder"],
  [['/tmp/a'], "leaves the plugin's folder"],
  [['C:/a'], "leaves the plugin's folder"],
  [['..\\a'], 'has a backslash'],
  [['a\nb'], 'a control character'],
  [['.'], 'has no name'],
  [['a'.repeat(256)], 'too long a name'],
  [[{ name: 'a', type: 'symlink', linkname: 'b' }], 'is a link'],
  [['b', { name: 'a', type: 'link', linkname: 'b' }], 'is a link'],
  [[{ name: 'a', type: 'character-device' }], 'is a special file'],
  [[{ name: 'a', type: 'block-device' }], 'is a special file'],
  [[{ name: 'a', type: 'fifo' }], 'is a special file'],
  [['a', './a'], 'appears twice'],
  [['a', 'a/b'], 'appears twice'],
  [['a/b', 'a'], 'appears twice'],
  [['index.ts', 'Index.ts'], 'is the same name as "index.ts"'],
  [['\u00e9/a', 'e\u0301/b'], 'is the same name as'],
  [[{ name: 'a', pax: { size: '-1' } }], 'impossible size'],
  [[{ name: 'a', pax: { size: '99999999999' } }], 'impossible size'],
])('refuses %j', async (headers, cause) => {
  await expect(read(await archiveOf(...headers))).rejects.toThrow(cause);
});

it('refuses a file that is cut anywhere, or that is something else', async () => {
  const packed = await writeArchive('a.mst', sample);
  for (let length = 0; length < packed.length; length += 7)
    await expect(read(packed.subarray(0, length))).rejects.toThrow('a.mst is damaged');
  const tar = gunzipSync(packed);
  for (const length of [512, 1024, 1536, 4096])
    await expect(read(gzipSync(tar.subarray(0, length)))).rejects.toThrow('a.mst is damaged');
  for (const other of [Buffer.from('<html>'), gzipSync('text'.repeat(1000)), tar])
    await expect(read(other)).rejects.toThrow('a.mst is damaged');
});

it('gives the right files or refuses, whichever bit is flipped', async () => {
  const packed = await writeArchive('a.mst', sample);
  await fc.assert(
    fc.asyncProperty(fc.nat(packed.length - 1), fc.nat(7), async (at, bit) => {
      const flipped = Buffer.from(packed);
      flipped[at] ^= 1 << bit;
      await read(flipped).then(
        (files) => expect(files).toEqual(sample),
        (error) => expect(error.message).toContain('a.mst is damaged'),
      );
    }),
    { seed: 1 },
  );
});

it('stops unpacking at the limit of size', async () => {
  const mebibyte = gzipSync(Buffer.alloc(1024 * 1024));
  await expect(read(Buffer.concat(Array(4096).fill(mebibyte)))).rejects.toThrow(
    'a.mst, unpacked, is larger than 128 MiB',
  );
});

it('counts the folders that a path implies', () => {
  const paths = new PathChecker('a.mst');
  for (let count = 0; count < ARCHIVE_LIMITS.entries / 4; count++) paths.admit(`${count}/a/b/c`, false);
  expect(() => paths.admit('more', false)).toThrow('more than 20000 files and folders');
});

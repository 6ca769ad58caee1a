import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { killPrograms } from '../support/programs.js';
import { CHECKOUT_BUILD, Machine } from './machine.js';
import { doMainJob, SLOW_MS } from './main-job.js';

let packer;
let packed;

beforeAll(async () => {
  packer = new Machine('root', { builtIn: CHECKOUT_BUILD });
  const cwd = packer.cloneCheckout();
  const [{ filename, files }] = JSON.parse(await packer.run('npm', ['pack', '--json'], { cwd }).succeeds());
  packed = { tarball: join(cwd, filename), files: files.map(({ path }) => path) };
}, SLOW_MS);

afterEach(killPrograms);
afterAll(() => packer.remove());

it('packs the product, and no sources, tests or benchmarks', () => {
  for (const part of ['apps/server', 'libs/common/policy', 'libs/host/postgres', 'libs/server/core']) {
    expect(packed.files).toContainEqual(expect.stringContaining(`dist/${part}/src/`));
  }
  expect(
    packed.files.filter((path) => /(?<!\.d)\.ts$|\.spec\.|^dist\/(bench|demo|libs\/testing)\//.test(path)),
  ).toEqual([]);
});

// An install from git installs every build tool, so each user takes one of the two ways.
describe.each([
  { userName: 'root', intoProject: ['tarball'], globally: ['tarball', 'git'] },
  { userName: 'nobody', intoProject: ['tarball', 'git'], globally: ['tarball'] },
])('installed by $userName', ({ userName, intoProject, globally }) => {
  let machine;
  const sources = {};

  beforeAll(() => {
    // git's own scripts use sed.
    machine = new Machine(userName, { extras: ['git', 'sed'], builtIn: packer.nxFolder });
    sources.tarball = machine.receive(packed.tarball);
    sources.git = `git+${pathToFileURL(machine.cloneCheckout())}`;
  });

  afterAll(() => machine.remove());

  function doMainJobWith(bin) {
    const cli = join(bin, 'gatehouse');
    const serve = (args, options) => machine.run(cli, ['serve', ...args], options);
    return doMainJob(machine, { serve, cli, agent: join(bin, 'gatehouse-agent') });
  }

  it.each(intoProject)(
    "from a %s into a project, does the main job and leaves the project's Node alone",
    async (source) => {
      const cwd = await machine.makeFolder(`project-${source}`);
      await machine.run('npm', ['init', '--yes'], { cwd }).succeeds();
      await machine.run('npm', ['install', sources[source]], { cwd }).succeeds();
      const bin = join(cwd, 'node_modules/.bin');
      expect(existsSync(join(bin, 'node'))).toBe(false);
      await doMainJobWith(bin);
    },
    SLOW_MS,
  );

  it.each(globally.map((source) => [source, source === 'git' ? '--install-links' : '--ignore-scripts']))(
    'from a %s with --global %s, does the main job and adds only our two programs',
    async (source, flag) => {
      const prefix = await machine.makeFolder(`global-${source}`);
      await machine.run('npm', ['install', '--global', '--prefix', prefix, flag, sources[source]]).succeeds();
      expect(readdirSync(join(prefix, 'bin'))).toEqual(['gatehouse', 'gatehouse-agent']);
      await doMainJobWith(join(prefix, 'bin'));
    },
    SLOW_MS,
  );
});

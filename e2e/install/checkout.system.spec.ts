import { appendFileSync, copyFileSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { untilPostgresStops } from '../support/clusters.js';
import { killPrograms } from '../support/programs.js';
import { CHECKOUT_BUILD, Machine } from './machine.js';
import { doMainJob, SLOW_MS } from './main-job.js';

afterEach(killPrograms);

function freshClone(userName, options?) {
  const machine = new Machine(userName, options);
  const cwd = machine.cloneCheckout();
  const npm = (args, options?) => machine.run('npm', args, { ...options, cwd });
  const doMainJobWithNpmStart = () =>
    doMainJob(machine, {
      serve: (args, options) => npm(['start', '--', ...args], options),
      cli: join(cwd, 'dist/cli/gatehouse.mjs'),
      agent: join(cwd, 'dist/agent/gatehouse-agent.mjs'),
    });
  return { machine, cwd, npm, doMainJobWithNpmStart };
}

describe("a fresh clone in root's private home", () => {
  let clone;
  beforeAll(() => void (clone = freshClone('root', { builtIn: CHECKOUT_BUILD })));
  afterAll(() => clone.machine.remove());

  it(
    'does the main job with npm start, and leaves the home private',
    async () => {
      await clone.doMainJobWithNpmStart();
      expect(statSync(clone.machine.home).mode & 0o777).toBe(0o700);
    },
    SLOW_MS,
  );

  it(
    'runs the demo, which leaves nothing behind',
    async () => {
      const TMPDIR = await clone.machine.makeFolder('demo-tmp');
      await clone.npm(['run', 'build']).succeeds();
      expect(await clone.npm(['run', 'demo'], { env: { TMPDIR } }).succeeds()).toContain('PERMISSION_DENIED');
      expect(readdirSync(TMPDIR).filter((name) => name.startsWith('gatehouse'))).toEqual([]);
    },
    SLOW_MS,
  );

  it(
    'reloads on a change with npm run dev',
    async () => {
      const dev = clone.npm(['run', 'dev', '--', '--port', '0']);
      await dev.prints(/Gatehouse is listening/, SLOW_MS);
      await dev.prints(/Watching for file changes/, SLOW_MS);
      appendFileSync(join(clone.cwd, 'apps/server/src/main.ts'), "console.log('Changed');\n");
      await dev.prints(/Changed\n[^]*Gatehouse is listening/, 120_000);
      await dev.signalGroup('SIGINT');
      await untilPostgresStops(join(clone.cwd, 'tmp/dev-data'));
    },
    SLOW_MS,
  );
});

// The one build that starts cold: it proves that the build tools run on a bare machine.
describe("a fresh clone in an unprivileged user's home", () => {
  let clone;
  beforeAll(() => void (clone = freshClone('nobody')));
  afterAll(() => clone.machine.remove());

  it(
    'passes npm test',
    async () => {
      const report = join(clone.machine.home, 'report.json');
      const tests = clone.npm(['test', '--', '--json', `--outputFile=${report}`]);
      await tests.exit;
      // CI counts this run's results, and so need not run the suite a second time.
      if (process.env.NPM_TEST_REPORT && existsSync(report))
        copyFileSync(report, process.env.NPM_TEST_REPORT);
      await tests.succeeds();
      expect(tests.stderr).toMatch(/^Tests: +(\d+) passed, \1 total$/m);
    },
    2 * SLOW_MS,
  );

  it('does the main job with npm start', () => clone.doMainJobWithNpmStart(), SLOW_MS);

  it(
    'installs and builds nothing the second time, and keeps its data in the home',
    async () => {
      await clone.npm(['run', 'build']).succeeds();
      const server = clone.npm(['start', '--', '--port', '0']);
      await server.prints(/Gatehouse is listening/);
      expect(server.output).not.toMatch(/Installing|Building|NX/);
      expect(readdirSync(join(clone.machine.home, '.local/share/gatehouse'))).toContain('postgres');
      expect(await server.signal('SIGTERM')).toBe(0);
    },
    SLOW_MS,
  );
});

import { Machine, Protection } from '#agent/access';
import { Reach } from './reach.js';

// These only ask for verdicts. Nothing here connects.
function reachOf(limits, ownerLimits = {}) {
  const host = { platform: 'linux', home: '/home/user', cwd: '/' };
  const machine = new Machine(
    { host, ownerLimits, waiveConfinement: false, passEnv: [] },
    new Protection(() => [], []),
  );
  return new Reach(machine.accessFor(limits), [limits, ownerLimits]);
}
const GUARDED = 'link-local or cloud metadata';

it.each([
  ...[
    '169.254.169.254',
    '169.254.0.1',
    '::ffff:169.254.169.254',
    '::ffff:a9fe:a9fe',
    '64:ff9b::a9fe:a9fe',
    'fe80::1',
  ],
  ...['FEBF::1', 'fd00:ec2::254', 'fd20:ce::254', '100.100.100.200', '168.63.129.16', '192.0.0.192'],
])('refuses %s by default, and under a wildcard', (address) => {
  for (const limits of [{}, { hosts: ['*'] }, { hosts: ['*:80', '169.254.*.*'] }])
    expect(() => reachOf(limits).requireHost(address, 80)).toThrow(GUARDED);
});

it.each([
  '127.0.0.1',
  '::1',
  '10.0.0.1',
  '169.253.255.255',
  '169.255.0.0',
  '100.100.100.201',
  'fec0::1',
  'example.com',
])('allows %s by default', (host) => expect(() => reachOf({}).requireHost(host, 80)).not.toThrow());

it('refuses an allowed name that resolves to such an address', () => {
  const reach = reachOf({ hosts: ['example.com'] });
  expect(() => reach.requireAddress('192.0.2.1', 80)).not.toThrow();
  for (const address of ['169.254.169.254', 'fe80::1%eth0'])
    expect(() => reach.requireAddress(address, 80)).toThrow(GUARDED);
});

it('allows the very address and port that a pattern names, if the other list agrees', () => {
  const named = { hosts: ['169.254.1.1:8080', '[fe80::1]:*', '*'] };
  for (const reach of [reachOf(named), reachOf({}, named)]) {
    expect(() => reach.requireHost('169.254.1.1', 8080)).not.toThrow();
    expect(() => reach.requireHost('fe80::1', 1)).not.toThrow();
    expect(() => reach.requireHost('169.254.1.1', 80)).toThrow(GUARDED);
    expect(() => reach.requireHost('169.254.1.2', 8080)).toThrow(GUARDED);
  }
  expect(() => reachOf(named, { hosts: ['example.com'] }).requireHost('169.254.1.1', 8080)).toThrow('owner');
});

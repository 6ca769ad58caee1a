import { hostname } from 'node:os';
import { isLoopback, reachableAddresses } from './addresses.js';

const at = (address, internal = false) => ({
  address,
  internal,
  family: address.includes(':') ? 'IPv6' : 'IPv4',
});
const lo = [at('127.0.0.1', true), at('::1', true)];
const machine: any = {
  lo,
  docker0: [at('172.17.0.1')],
  eth0: [at('fe80::1'), at('2001:db8::7'), at('169.254.3.3'), at('192.0.2.7')],
};

test.each([
  ['0.0.0.0', ['192.0.2.7', '172.17.0.1']],
  ['::', ['192.0.2.7', '2001:db8::7', '172.17.0.1']],
  ['::0', ['192.0.2.7', '2001:db8::7', '172.17.0.1']],
  ['172.17.0.1', ['172.17.0.1']],
  ['gate.example', ['gate.example']],
])('listening on %s, it is reached at %j', (host, addresses) => {
  expect(reachableAddresses(host, machine)).toEqual(addresses);
});

test('a machine with no network yet goes by its name', () => {
  expect(reachableAddresses('0.0.0.0', { lo } as any)).toEqual([hostname()]);
});

test.each([
  ['127.0.0.1', true],
  ['127.9.9.9', true],
  ['LocalHost', true],
  ['::1', true],
  ['::ffff:127.0.0.1', true],
  ['::ffff:192.0.2.7', false],
  ['0.0.0.0', false],
  ['::', false],
  ['', false],
  ['127.0.0.1.example.com', false],
])('%j is loopback: %s', (host, expected) => {
  expect(isLoopback(host)).toBe(expected);
});

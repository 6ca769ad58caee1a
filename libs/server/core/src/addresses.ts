import { BlockList, isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const WILDCARD = new BlockList();
WILDCARD.addAddress('0.0.0.0');
WILDCARD.addAddress('::', 'ipv6');

const isIn = (list: BlockList, host: string): boolean => list.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');

export const isLoopback = (host: string): boolean =>
  host.toLowerCase() === 'localhost' || isIn(LOOPBACK, host);

export const isWildcard = (host: string): boolean => isIn(WILDCARD, host);

/** As a socket or a certificate has it: an IPv6 address with no brackets. */
export const hostOf = (url: string): string => new URL(url).hostname.replace(/^\[(.*)\]$/, '$1');

/** Bridges to this machine's own containers and guests. */
const INNER_NETWORK = /^(docker|br-|virbr|vmnet|vboxnet|podman|cni|lx[cd]br|bridge\d)/;

const LINK_LOCAL = /^(169\.254\.|fe80:)/i;

/**
 * Where a server that listens on `host` can be reached, with the likeliest to work from another machine first.
 * Addresses come before the machine's name, which often only the machine itself can resolve.
 */
export function reachableAddresses(host: string, interfaces = networkInterfaces()): [string, ...string[]] {
  if (!isWildcard(host)) return [host];
  const [first = hostname(), ...others] = Object.entries(interfaces)
    .flatMap(([name, addresses = []]) => addresses.map((entry) => ({ ...entry, name })))
    .filter(({ internal, address }) => !internal && !LINK_LOCAL.test(address))
    .filter(({ family }) => family === 'IPv4' || isIPv6(host))
    .map(({ name, family, address }) => ({
      address,
      rank: (INNER_NETWORK.test(name) ? 2 : 0) + (family === 'IPv6' ? 1 : 0),
    }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ address }) => address);
  return [first, ...others];
}

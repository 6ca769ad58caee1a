import { BlockList, isIP } from 'node:net';
import type { Access } from '#agent/access';
import { Refusal } from '#agent/sources';
import { compilePolicy, decideValue, type Limits, type Policy, readEndpoint } from '#common/policy';

/** Link-local ranges, and the addresses outside them at which clouds hand a machine its credentials. */
const GUARDED_RANGES: [string, number][] = [
  ['169.254.0.0', 16],
  ['fe80::', 10],
  // The first range again, through NAT64.
  ['64:ff9b::a9fe:0', 112],
  // Alibaba, Azure, Oracle, AWS and Google.
  ['100.100.100.200', 32],
  ['168.63.129.16', 32],
  ['192.0.0.192', 32],
  ['fd00:ec2::', 32],
  ['fd20:ce::254', 128],
];

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
const guarded = new BlockList();
for (const [start, bits] of GUARDED_RANGES) guarded.addSubnet(start, bits, familyOf(start));

const authorityOf = (host: string, port: number): string =>
  `${host.includes(':') ? `[${host}]` : host}:${port}`;
export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, '');

/** Where one binding's browser may connect. Each check throws a `Refusal`. An IPv6 address comes with no brackets. */
export class Reach {
  /** The patterns that spell out one host. */
  private readonly named: Policy;

  constructor(
    private readonly access: Access,
    limits: readonly Limits[],
  ) {
    const hosts = limits
      .flatMap((each) => each['hosts'] ?? [])
      .filter((pattern) => !/\*(?<!:\*)/.test(pattern));
    this.named = compilePolicy({ hosts }, access.host);
  }

  /** Before the name is looked up, since a look-up alone can carry data out. */
  requireHost(host: string, port: number): void {
    const tool = { name: 'browser_open', guards: [{ argument: 'host', dimension: 'hosts' }] };
    this.access.requireCall(tool, { host: authorityOf(host, port) });
    if (isIP(host)) this.requireAddress(host, port);
  }

  /** For what a name resolves to as well: whoever owns an allowed name can point it anywhere. */
  requireAddress(address: string, port: number): void {
    const plain = address.replace(/%.*/, '');
    const authority = authorityOf(plain, port);
    if (!guarded.check(plain, familyOf(plain)) || decideValue(this.named, 'hosts', authority).allowed) return;
    throw new Refusal(
      'PERMISSION_DENIED',
      `${readEndpoint(authority).host} is a link-local or cloud metadata address, which is allowed only where "hosts" names it exactly.`,
      'hosts: link-local or metadata address',
    );
  }
}

import { POLICY_LIMITS, refuseBraceList, requireText, Unacceptable, type Dimension } from './dimension.js';
import { glob } from './glob.js';

export interface Endpoint {
  /** In lower case and ASCII, with no final dot. An address has its one usual spelling, and IPv6 its brackets. */
  host: string;
  /** Unknown for a bare host. */
  port: number | undefined;
}

const DEFAULT_PORTS = new Map([
  ['http:', 80],
  ['https:', 443],
  ['ws:', 80],
  ['wss:', 443],
]);
const MAX_NAME_LENGTH = 253;
const AUTHORITY = /^(?<host>\[[\da-f:.]+\]|[^:/\\?#@%[\]\s]+)(?::(?<port>\d{1,5}|\*))?$/i;
const NAME = /^[\w-]+(?:\.[\w-]+)*$/;
const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;
const IPV4_IN_IPV6 = /^\[::ffff:([\da-f]{1,4}):([\da-f]{1,4})\]$/;
const OCTET = /^(?:\*|25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
const NOT_A_HOST = 'it is not a host name or an address, with or without a port';

/** Browsers read hosts by the URL standard, so its parser settles case, IDN and the spellings of an address. */
function normalise(written: string): string {
  const url = `http://${written}`;
  if (!URL.canParse(url)) throw new Unacceptable(NOT_A_HOST);
  const host = new URL(url).hostname.replace(/\.$/, '');
  const halves = IPV4_IN_IPV6.exec(host)?.slice(1);
  if (halves) return halves.flatMap((half) => [parseInt(half, 16) >> 8, parseInt(half, 16) & 255]).join('.');
  if (host.length > MAX_NAME_LENGTH || !(host.startsWith('[') || NAME.test(host)))
    throw new Unacceptable(NOT_A_HOST);
  return host;
}

function split(text: string): { host: string; port: number | undefined } {
  const { host, port = '*' } = AUTHORITY.exec(text)?.groups ?? {};
  if (host === undefined) throw new Unacceptable(NOT_A_HOST);
  if (port === '*') return { host, port: undefined };
  if (Number(port) < 1 || Number(port) > 65_535) throw new Unacceptable('its port is not from 1 to 65535');
  return { host, port: Number(port) };
}

/** Reads a web URL, or `host[:port]`. Throws `Unacceptable`. */
export function readEndpoint(text: string): Endpoint {
  requireText(text, POLICY_LIMITS.lengthPerCall);
  if (!text.includes('://')) {
    if (text.includes('*')) throw new Unacceptable(NOT_A_HOST);
    const { host, port } = split(text);
    return { host: normalise(host), port };
  }
  // Parsers disagree on where such a host ends, and the tool's may not be ours.
  const authority = /^[a-z]+:\/\/([^/?#]+)/i.exec(text)?.[1] ?? '';
  if (authority.includes('@')) throw new Unacceptable('a URL cannot hold a user name or password');
  const url = AUTHORITY.test(authority) && URL.canParse(text) ? new URL(text) : undefined;
  const defaultPort = url && DEFAULT_PORTS.get(url.protocol);
  if (!url || !defaultPort) throw new Unacceptable('it is not an http or https URL');
  return { host: normalise(url.hostname), port: url.port ? Number(url.port) : defaultPort };
}

type HostTest = (host: string) => boolean;

function addressRange(octets: readonly string[]): HostTest {
  if (octets.length !== 4 || !octets.every((octet) => OCTET.test(octet)))
    throw new Unacceptable('a range of addresses has four parts, such as 10.0.*.*');
  return (host) =>
    IPV4.test(host) && host.split('.').every((octet, index) => [octet, '*'].includes(octets[index] ?? ''));
}

function nameRange(written: readonly string[]): HostTest {
  const coversSubdomains = written[0] === '*';
  const labels = written.slice(coversSubdomains ? 1 : 0);
  const firstFixed = labels.findLastIndex((label) => label.includes('*')) + 1;
  if (firstFixed > 0 && labels.length - firstFixed < 2)
    throw new Unacceptable('this "*" would match the domains of strangers; write *.example.com');
  const wild = labels.slice(0, firstFixed);
  if (!wild.every((label) => /^[\w*-]+$/.test(label)))
    throw new Unacceptable('"*" works only beside ASCII letters, digits and hyphens');
  const domain = normalise(labels.slice(firstFixed).join('.'));
  if (IPV4.test(domain)) throw new Unacceptable(NOT_A_HOST);
  const tests = [...wild.map((label) => label.toLowerCase()), ...domain.split('.')].map(glob);
  return (host) => {
    const given = host.split('.');
    const extra = given.length - tests.length;
    return (
      (coversSubdomains ? extra > 0 : extra === 0) &&
      tests.every((test, index) => test(given[extra + index] ?? ''))
    );
  };
}

function hostTest(written: string): HostTest {
  if (written === '*') return () => true;
  if (written.includes('**')) throw new Unacceptable('"**" works only in paths; *.example.com has any depth');
  if (written.includes('*')) {
    const labels = written.replace(/\.$/, '').split('.');
    return labels.every((label) => /^[\d*]+$/.test(label)) ? addressRange(labels) : nameRange(labels);
  }
  const exact = normalise(written);
  if (IPV4.test(exact) && !written.startsWith('[') && exact !== written)
    throw new Unacceptable('an address is written as four decimal numbers, with no leading zeros');
  return (host) => host === exact;
}

export const hosts: Dimension<Endpoint> = {
  readPattern(text) {
    refuseBraceList(text);
    if (/^[\d.]+\/\d+$/.test(text)) throw new Unacceptable('a range of addresses is written as 10.0.*.*');
    if (text.includes('/')) throw new Unacceptable('only the host is checked; leave out the scheme and path');
    if (/^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text))
      throw new Unacceptable('an IPv6 address goes in brackets, such as [::1]');
    const { host, port } = split(text);
    const hostFits = hostTest(host);
    return { text, matches: (value) => (port === undefined || port === value.port) && hostFits(value.host) };
  },
  readValue: readEndpoint,
};

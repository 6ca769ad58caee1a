import { type AddressInfo, isIPv6 } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { type Foundation, reachableAddresses, StartError } from '#server/core';

const LISTEN_FAULTS: Partial<Record<string, string>> = {
  EADDRINUSE: 'that port is in use. Stop what uses it, or choose another with --port',
  EACCES: 'this user may not open that port. Choose one above 1023 with --port',
  EADDRNOTAVAIL: "that is not one of this machine's addresses. Check --host",
  ENOTFOUND: 'that host name is unknown. Check --host',
};

/** Gives the URL at which clients are likeliest to reach the server. */
export async function listen(
  app: NestFastifyApplication,
  { settings, certificate }: Foundation,
): Promise<string> {
  const { host, port } = settings;
  await app.init();
  try {
    await app.getHttpAdapter().getInstance().listen({ host, port, backlog: 4096 });
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new StartError(`Cannot listen on ${host}:${port}: ${LISTEN_FAULTS[code] ?? message}.`);
  }
  const addresses = reachableAddresses(host);
  const name = certificate?.hostAmong(addresses) ?? addresses[0];
  const bound = app.getHttpServer().address() as AddressInfo;
  return new URL(`${certificate ? 'https' : 'http'}://${isIPv6(name) ? `[${name}]` : name}:${bound.port}`)
    .origin;
}

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { defer } from '#testing/harness';

export interface Site {
  host: string;
  url: string;
  connections: number;
  requests: string[];
}

/** A site on loopback that counts what reaches it. A page is HTML, or a status with headers. */
export async function startSite(
  pages: (site: Site) => Record<string, string | [number, object]> = () => ({}),
) {
  const site: Site = { host: '', url: '', connections: 0, requests: [] };
  const server = createServer((request, response) => {
    site.requests.push(request.url!);
    const { pathname } = new URL(request.url!, site.url);
    const page = pages(site)[pathname] ?? `Cookies: ${request.headers.cookie ?? 'none'}`;
    const type = pathname.endsWith('.js') ? 'text/javascript' : 'text/html; charset=utf-8';
    if (typeof page === 'string') response.writeHead(200, { 'content-type': type }).end(page);
    else response.writeHead(page[0], { ...page[1] }).end('body');
  });
  server.on('connection', () => site.connections++);
  server.on('clientError', (_, socket) => {
    site.requests.push('not http');
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => server.close().closeAllConnections());
  site.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  site.url = `http://${site.host}`;
  return site;
}

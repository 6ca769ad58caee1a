import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const ownCertificateOf = ({ dataDir }) => readFileSync(join(dataDir, 'tls/cert.pem'), 'utf8');

/** A request from a client that trusts `ca` alone. */
export async function https(url, ca, { token = undefined, body = undefined, headers = {} } = {}) {
  const outgoing = request(url, {
    ca,
    agent: false,
    method: body ? 'POST' : 'GET',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
      ...headers,
    },
  });
  const [response] = await once(outgoing.end(JSON.stringify(body)), 'response');
  const answer = await text(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    text: answer,
    json: () => JSON.parse(answer),
  };
}

let agents = 0;
export async function createAgent({ url, adminToken }, ca) {
  return (
    await https(`${url}/api/agents`, ca, { token: adminToken, body: { name: `far-${++agents}` } })
  ).json();
}

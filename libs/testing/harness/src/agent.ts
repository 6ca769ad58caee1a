import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ApiClient } from '#common/api-client';
import type { AgentKey, Resource } from '#common/contracts';
import { Child, type ChildOptions, scratchFolder } from './child.js';
import { until } from './until.js';

export interface AgentOptions extends ChildOptions {
  /** Fields of agent.yaml. */
  config?: Record<string, unknown>;
  /** Its home and working folder: by default a scratch one. */
  home?: string;
}

/** `gatehouse-agent start`, as a child process. */
export class TestAgent extends Child {
  readonly home: string;
  readonly configFile: string;

  /** Starts it without waiting for it to connect. */
  constructor(url: string, key: string, options: AgentOptions = {}) {
    const { home = scratchFolder(), config } = options;
    const configFile = join(home, '.gatehouse', 'agent.yaml');
    mkdirSync(join(home, '.gatehouse'), { recursive: true });
    // What the machine has installed must not decide which tools an agent has, so a test turns these on itself.
    const builtins = { sandbox: false, browser: false, ...(config?.['builtins'] as object | undefined) };
    // JSON is YAML too.
    writeFileSync(configFile, JSON.stringify({ platform_url: url, agent_key: key, ...config, builtins }), {
      mode: 0o600,
    });
    super('dist/agent/gatehouse-agent.mjs', ['start'], home, options);
    this.home = home;
    this.configFile = configFile;
  }
}

export async function untilAgentIs(
  admin: ApiClient,
  id: string,
  status: 'online' | 'offline',
): Promise<void> {
  await until(
    `the agent is ${status}`,
    async () => (await admin.call('getAgent', { params: { id } })).status === status,
  );
}

export type ConnectedAgent = TestAgent & AgentKey & { resource: Resource };

/** Creates an agent, runs it, and waits until its built-in tools can be bound. */
export async function startAgent(
  { url, admin }: { url: string; admin: ApiClient },
  options: AgentOptions & { name?: string } = {},
): Promise<ConnectedAgent> {
  const { name = `agent-${randomBytes(3).toString('hex')}` } = options;
  const created = await admin.call('createAgent', { body: { name } });
  const agent = new TestAgent(url, created.key, options);
  const resource = await until('the agent is connected', async () => {
    if (agent.hasEnded) throw new Error(`The agent ended:\n${agent.output}`);
    const { items } = await admin.call('listResources', { query: { agentId: created.id } });
    return items.find(({ type, status }) => type === 'agent' && status === 'connected');
  });
  return Object.assign(agent, created, { resource });
}

import { join } from 'node:path';
import type { ApiClient } from '#common/api-client';
import type { Resource, ResourceType } from '#common/contracts';
import {
  createBot,
  scratchFolder,
  startAgent,
  startServer,
  TestAgent,
  until,
  untilAgentIs,
  type ChildOptions,
  type ConnectedAgent,
  type TestServer,
} from '#testing/harness';
import { mcp2025Client, mcp2026Client, restClient, type Client } from '../driver/clients.js';
import type { Options } from '../options.js';
import { programPath } from '../paths.js';
import { familyMeter, processMeter, type Meter } from '../system/usage.js';
import { postmasterPid } from './database.js';
import type { Gateway } from './target.js';

export const AGENT_NAME = 'bench';

/** The same program that stands behind the peers. */
export const ECHO_SERVER = {
  mcp_servers: { echo: { command: process.execPath, args: [programPath('echo-server')] } },
};

export interface AddedAgent {
  pid: number;
  /** Calls over MCP, as a bot that is bound to the one source. */
  client(tool: string): Promise<Client>;
}

function profiling({ profile }: Options, part: 'server' | 'agent'): ChildOptions {
  return { nodeArguments: profile ? ['--cpu-prof', `--cpu-prof-dir=${join(profile, part)}`] : [] };
}

/** A server with default settings and its private PostgreSQL, one agent with the echo server, and one bot that is bound to both. */
export class Gatehouse implements Gateway {
  clients: Gateway['clients'] = {};
  /** The only folder that the bot may use. */
  readonly folder = scratchFolder();
  /** From the server's spawn until it listened. */
  startMs = NaN;
  private server!: TestServer;
  private firstAgent!: ConnectedAgent;
  private agent!: TestAgent;
  private botKey = '';

  private constructor(private readonly options: Options) {}

  static async start(options: Options): Promise<Gatehouse> {
    const gatehouse = new Gatehouse(options);
    await gatehouse.setUp();
    return gatehouse;
  }

  get api(): ApiClient {
    return this.server.admin;
  }

  get adminToken(): string {
    return this.server.adminToken;
  }

  get dataDir(): string {
    return this.server.dataDir;
  }

  get resource(): Resource {
    return this.firstAgent.resource;
  }

  get serverPid(): number {
    return this.server.process.pid ?? NaN;
  }

  get meters(): Record<'server' | 'PostgreSQL' | 'agent', Meter> {
    return {
      server: processMeter(this.serverPid),
      PostgreSQL: familyMeter(postmasterPid(this.dataDir)),
      agent: processMeter(this.agent.process.pid ?? NaN),
    };
  }

  rest(tool: string): Client {
    return restClient(new URL(`/v1/tools/${AGENT_NAME}_${tool}/call`, this.server.url), this.botKey);
  }

  /** The agent is replaced too, since one that was left running would wait longer after each restart. */
  async restart(): Promise<void> {
    await this.agent.stop();
    await this.server.stop();
    await this.timeStart(() => this.server.restart());
    this.agent = new TestAgent(this.server.url, this.firstAgent.key, {
      config: ECHO_SERVER,
      ...profiling(this.options, 'agent'),
    });
    await this.agent.prints(/Connected to /);
    await untilAgentIs(this.api, this.firstAgent.id, 'online');
    await this.openClients();
  }

  /** One more agent, with `config` in its agent.yaml, and a bot for its resource of that type. */
  async addAgent(config: Record<string, unknown>, type: ResourceType, limits: object): Promise<AddedAgent> {
    const agent = await startAgent(this.server, { config });
    const { key } = await createBot(this.server, [
      { resourceId: await this.sourceOf(agent.id, type), ...limits },
    ]);
    const url = new URL('/mcp', this.server.url);
    return { pid: agent.process.pid ?? NaN, client: (tool) => mcp2025Client({ url, tool, key }) };
  }

  private sourceOf(agentId: string, wanted: ResourceType): Promise<string> {
    return until(`the agent's ${wanted} source is connected`, async () => {
      const { items } = await this.api.call('listResources', { query: { agentId } });
      return items.find(({ type, status }) => type === wanted && status === 'connected')?.id;
    });
  }

  private async setUp(): Promise<void> {
    await this.timeStart(() => startServer({ databaseUrl: 'private', ...profiling(this.options, 'server') }));
    this.firstAgent = await startAgent(this.server, {
      name: AGENT_NAME,
      config: ECHO_SERVER,
      ...profiling(this.options, 'agent'),
    });
    this.agent = this.firstAgent;
    const bot = await createBot(this.server, [
      {
        resourceId: this.resource.id,
        prefix: AGENT_NAME,
        tools: ['*_file', '*_files', 'list_*', 'run_shell', 'system_*'],
        paths: [`${this.folder}/**`],
        commands: ['git status', 'ls *', 'cat *'],
      },
      { resourceId: await this.sourceOf(this.firstAgent.id, 'mcp'), prefix: 'upstream', tools: ['ech*'] },
    ]);
    this.botKey = bot.key;
    await this.openClients();
  }

  private async timeStart(start: () => Promise<TestServer>): Promise<void> {
    const began = performance.now();
    this.server = await start();
    this.startMs = performance.now() - began;
  }

  private async openClients(): Promise<void> {
    const endpoint = {
      url: new URL('/mcp', this.server.url),
      tool: 'upstream_echo',
      key: this.botKey,
    };
    this.clients = {
      'gatehouse-2025': await mcp2025Client(endpoint),
      'gatehouse-2026': mcp2026Client(endpoint),
      'gatehouse-rest': restClient(new URL(`/v1/tools/${endpoint.tool}/call`, this.server.url), this.botKey),
    };
  }
}

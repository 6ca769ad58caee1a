import type { Machine } from '#agent/access';
import type { AgentConfig } from '#agent/config';
import { Refusal, secretBlanker, type Source, type SourcePlan } from '#agent/sources';
import type { OfferedResource } from '#common/protocol';
import { entriesOf, type Entry, SettingsError } from './settings/entries.js';
import { type ServerSettings, SettingsReader } from './settings/server-settings.js';

/** Half of a link's resources, which leaves room for plugins. */
const MOST_SERVERS = 100;
const LEGAL_NAME = /^[^\p{Cc}\p{Cs}]{1,100}$/u;

interface Server {
  name: string;
  /** What the entry says, or what is wrong with it. */
  settings: ServerSettings | string;
  warnings: string[];
}

export function planMcpServers(config: AgentConfig, machine: Machine): SourcePlan[] {
  const servers: Server[] = [];
  const entries = entriesOf(config).filter((entry) => !entry.isOff);
  for (const entry of entries.slice(0, MOST_SERVERS + 1)) {
    const fault = faultOfPlace(entry, servers);
    // A name of its own keeps a faulty entry from taking over another's bindings.
    const name = fault ? `#${servers.length + 1}` : entry.name;
    servers.push({ name, settings: fault ?? read(entry, config, machine), warnings: entry.warnings });
  }
  const unreached = Object.keys(config.policy).filter((dimension) => dimension !== 'tools');
  const addresses = servers.map(addressOf);
  return servers.map(({ name, settings, warnings }, index) => {
    const address = addresses[index];
    const isShared = addresses.indexOf(address) !== addresses.lastIndexOf(address);
    const label = `MCP: ${address && isShared ? `${address} (${name})` : (address ?? name)}`;
    const resource: OfferedResource = {
      source: `mcp:${name}`,
      type: 'mcp',
      label,
      dimensions: [],
      tools: [],
    };
    return {
      id: resource.source,
      settings: { label, settings },
      async open(events): Promise<Source> {
        for (const warning of warnings) events.warn(warning);
        if (typeof settings === 'string') return misconfigured({ ...resource, failure: settings });
        if (settings.tools.include?.length === 0)
          events.warn(`${label} offers no tools, since its tools.include is empty.`);
        if (unreached.length > 0)
          events.warn(
            `${label} is not held to your policy's ${unreached.join(', ')}: only policy.tools reaches an MCP server.`,
          );
        // The SDK is large, and most of what follows needs it.
        const { McpSource } = await import('./mcp-source.js');
        return new McpSource(resource, settings, machine, events).open();
      },
    };
  });
}

function faultOfPlace(entry: Entry, earlier: readonly Server[]): string | undefined {
  const fault = (message: string): string => entry.error('name', message).message;
  if (earlier.length === MOST_SERVERS) return fault(`an agent runs ${MOST_SERVERS} MCP servers at most.`);
  if (!LEGAL_NAME.test(entry.name) || entry.name.startsWith('#'))
    return fault('each server needs a name of 1 to 100 characters, as in "- { name: wiki, url: ... }".');
  if (earlier.some(({ name }) => name === entry.name))
    return fault(`another MCP server is named "${entry.name}". Rename one.`);
  return undefined;
}

function read(entry: Entry, config: AgentConfig, machine: Machine): Server['settings'] {
  try {
    const reader = new SettingsReader(entry, machine.settings, config.ca);
    const envFile = reader.pathOf('env_file');
    if (envFile) machine.protection.hide(envFile);
    return reader.read();
  } catch (error) {
    if (error instanceof SettingsError) return error.message;
    throw error;
  }
}

/** Some services put the key in the path. */
function addressOf({ settings }: Server): string | undefined {
  if (typeof settings === 'string' || settings.target.transport === 'stdio') return undefined;
  const { origin, pathname } = new URL(settings.target.url);
  return (origin + secretBlanker(settings.secrets.certain)(pathname.replace(/^\/$/, ''))).slice(0, 140);
}

function misconfigured(offer: OfferedResource): Source {
  const message = "The MCP server is not running, because of a mistake in the agent's settings.";
  return {
    offer,
    call: () => Promise.reject(new Refusal('AGENT_NOT_CONNECTED', message)),
    close: () => Promise.resolve(),
  };
}

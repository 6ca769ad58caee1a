import { join } from 'node:path';
import { EXIT } from '../exit-codes.js';
import { type Launch, type Owner, run, type Service, tryToRun } from './definition.js';

const escapeSpecifiers = (text: string): string => text.replaceAll('%', '%%');
const quoted = (text: string): string => `"${escapeSpecifiers(text).replace(/["\\]/g, '\\$&')}"`;
/** Only a command line expands variables. */
const argument = (text: string): string => quoted(text).replaceAll('$', () => '$$');

export function systemdService({ configFile, id, home, uid }: Owner): Service {
  const isSystem = uid === 0;
  const name = `gatehouse-${id}.service`;
  const file = join(isSystem ? '/etc/systemd/system' : join(home, '.config/systemd/user'), name);
  const scope = isSystem ? [] : ['--user'];
  const advice =
    (isSystem ? '' : 'A user service needs a real login, such as ssh: su and sudo give none. ') +
    'Where systemd does not run, as in most containers, use "gatehouse-agent restart" or your own supervisor.';
  const systemctl = (...args: string[]): void => run(advice, 'systemctl', ...scope, ...args);

  return {
    manager: 'systemd',
    name,
    file,
    configArgument: argument(configFile),
    render: (launch) => renderUnit(launch, home, isSystem),
    enable() {
      systemctl('daemon-reload');
      // By its path, so that a manager with another XDG_CONFIG_HOME finds it too.
      systemctl('enable', file);
    },
    restart: () => systemctl('restart', name),
    stop: () => systemctl('stop', name),
    disable(removeFile) {
      systemctl('disable', name);
      removeFile();
      systemctl('daemon-reload');
    },
    lifetime() {
      const lingers = (): boolean =>
        tryToRun('loginctl', 'show-user', String(uid), '--property=Linger').output === 'Linger=yes';
      return isSystem || lingers()
        ? 'It starts when the machine does.'
        : 'It runs only while you are logged in. To have it start with the machine and outlast a logout, run: loginctl enable-linger';
    },
  };
}

function renderUnit({ argv, environment, stopSeconds }: Launch, home: string, isSystem: boolean): string {
  const variables = Object.entries(environment).map(
    ([name, value]) => `Environment=${quoted(`${name}=${value}`)}`,
  );
  return `# Written by "gatehouse-agent service install", which overwrites it. Make changes with "systemctl edit".
[Unit]
Description=Gatehouse agent
StartLimitIntervalSec=0

[Service]
ExecStart=${argv.map(argument).join(' ')}
WorkingDirectory=${escapeSpecifiers(home)}/
${variables.join('\n')}
Restart=on-failure
RestartSec=5
# Wrong settings, and a key that was revoked or taken over.
RestartPreventExitStatus=${EXIT.usage} ${EXIT.turnedAway}
# Only the agent is told to stop, so that its tools can finish their calls.
KillMode=mixed
TimeoutStopSec=${stopSeconds}
# A tool that runs out of memory must not take the agent with it.
OOMPolicy=continue

[Install]
WantedBy=${isSystem ? 'multi-user' : 'default'}.target
`;
}

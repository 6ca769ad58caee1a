import { join } from 'node:path';
import { until } from '../poll.js';
import { type Launch, type Owner, run, type Service, tryToRun } from './definition.js';

const UNLOAD_WAIT_MS = 45_000;

const escapeXml = (text: string): string =>
  text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const string = (text: string): string => `<string>${escapeXml(text)}</string>`;

export function launchdService({ configFile, id, home, uid }: Owner): Service {
  const isSystem = uid === 0;
  const name = `gatehouse.${id}`;
  const file = join(
    isSystem ? '/Library/LaunchDaemons' : join(home, 'Library/LaunchAgents'),
    `${name}.plist`,
  );
  const domain = isSystem ? 'system' : `gui/${uid}`;
  const target = `${domain}/${name}`;
  const advice =
    'A launch agent needs its user to be logged in at the screen. Otherwise use "gatehouse-agent restart" to run in the background.';
  const launchctl = (...args: string[]): void => run(advice, 'launchctl', ...args);
  const isLoaded = (): boolean => tryToRun('launchctl', 'print', target).ok;
  /** Its exit code says little: it also fails for a job that is not loaded, or is still on its way out. */
  const unload = (): void => void tryToRun('launchctl', 'bootout', target);

  return {
    manager: 'launchd',
    name,
    file,
    configArgument: string(configFile),
    render: (launch) => renderPlist(launch, name, home),
    enable: () => launchctl('enable', target),
    async restart() {
      // Only a fresh load reads the file again.
      unload();
      await until(() => !isLoaded(), UNLOAD_WAIT_MS);
      launchctl('bootstrap', domain, file);
    },
    stop: unload,
    disable: (removeFile) => removeFile(),
    lifetime: () =>
      isSystem ? 'It starts when the machine does.' : 'It starts when you log in, and ends when you log out.',
  };
}

function renderPlist(
  { argv, environment, logFile, stopSeconds }: Launch,
  label: string,
  home: string,
): string {
  const variables = Object.entries(environment).map(
    ([name, value]) => `<key>${escapeXml(name)}</key>${string(value)}`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(string).join('\n    ')}
  </array>
  <key>WorkingDirectory</key>${string(home)}
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${stopSeconds}</integer>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardErrorPath</key>${string(logFile)}
</dict>
</plist>
`;
}

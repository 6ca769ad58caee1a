import { Protection } from '#agent/access';
import type { AgentConfig } from '#agent/config';
import { SourceSet } from '#agent/sources';
import { planSources } from '../plans.js';
import { ProtectedPaths } from '../protected-paths.js';
import { type RunRecord, type SourceState, stateOfSource } from '../run-record.js';
import { failed, type Finding, ok, warning } from './finding.js';

const BUILTINS = 'builtins';

/** A running agent is asked, since a second copy of a source may fight the first for a port or a file. */
export async function checkSources(
  configFile: string,
  config: AgentConfig,
  running: RunRecord | undefined,
): Promise<Finding[]> {
  const paths = new ProtectedPaths(configFile);
  const plans = planSources(config, new Protection(() => paths.hidden, paths.readOnly));
  const warnings: [string, string][] = [];
  const sources = new SourceSet({ changed: () => undefined, warn: (text) => warnings.push(['', text]) });
  try {
    await sources.apply(
      plans
        .filter(({ id }) => !running || id === BUILTINS)
        .map((plan) => ({
          ...plan,
          open: (events) => plan.open({ ...events, warn: (text) => warnings.push([plan.id, text]) }),
        })),
    );
    const states = running?.sources ?? sources.offers.map(stateOfSource);
    const ofShell = warnings.filter(([id]) => id === BUILTINS).map(([, text]) => text);
    return [
      ...states.flatMap(checkSource),
      ...warnings.filter(([id]) => id !== BUILTINS).map(([, text]) => warning('source', text)),
      checkConfinement(states.find(({ confinement }) => confinement)?.confinement, ofShell.join(' ')),
    ];
  } finally {
    await sources.close();
  }
}

function checkSource({ label, failure, tools, skipped }: SourceState): Finding[] {
  if (failure) return [failed('source', `${label}: ${failure}`, remedyFor(failure))];
  return [
    ok('source', `${label}: ${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}`),
    ...skipped.map(({ name, reason }) => warning('source', `${label} leaves out ${name}: ${reason}`)),
  ];
}

function remedyFor(failure: string): string {
  if (/variable \w+ is not set/.test(failure))
    return 'Add NAME=value to the file named like the settings but ending in .env (usually ~/.gatehouse/agent.env), or export it and restart the agent.';
  if (/, line \d+: /.test(failure)) return 'Correct that line. A running agent picks the change up.';
  if (/ENOENT|not found|not on .*PATH/i.test(failure))
    return "Install the program, or give its full path: the agent's PATH may differ from your shell's.";
  if (/\b40[13]\b/.test(failure)) return 'Give it a valid token in its "headers".';
  return 'Run its command or open its URL yourself to see more, or remove it from the settings. The agent keeps retrying it.';
}

/** The shell's own warning holds the cause and the remedy. */
function checkConfinement(confinement: SourceState['confinement'], cause: string): Finding {
  if (confinement === 'confined') return ok('confinement', 'Commands run inside bubblewrap.');
  if (cause) return warning('confinement', cause);
  if (!confinement) return ok('confinement', 'None is needed, since run_shell is off.');
  return warning(
    'confinement',
    'The running agent does not confine commands, though one started now would.',
    'Restart the agent.',
  );
}

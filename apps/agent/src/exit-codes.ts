export const EXIT = {
  ok: 0,
  failed: 1,
  /** The command line, agent.yaml or a proxy variable needs correcting. */
  usage: 2,
  /** The server turned this agent away for good, so a supervisor should not restart it. */
  turnedAway: 3,
  /** Another process serves the same settings file. */
  alreadyRunning: 4,
} as const;

/** What `status` exits with. As for an init script, 3 means that nothing runs. */
export const STATUS_EXIT = { ok: 0, notConnected: 1, notRunning: 3, degraded: 4 } as const;

/** docs/sessions.md explains each of these. */
export const SESSION_LIMITS = {
  sessions: 256,
  idleMs: 5 * 60_000,
  idLength: 4096,
  addedServers: 32,
} as const;

export const MIB = 1024 * 1024;
/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** docs/sandbox.md explains each of these. */
export const LIMITS = {
  timeoutMs: 60_000,
  memoryMiB: 1024,
  valueBytes: 32 * MIB,
  valueDepth: 200,
  logBytes: MIB,
  /** How much of a bad value a validator's message quotes. */
  quotedCharacters: 60,
  sourceBytes: 2 * MIB,
  storageBytes: 10 * MIB,
  callDepth: 8,
  connections: 256,
  buildMs: 10 * 60_000,
  buildMemoryMiB: 4096,
  idleMs: 10 * 60_000,
  poolMiB: 2048,
  leastChildMiB: 20,
  childrenPerScript: 4,
} as const;

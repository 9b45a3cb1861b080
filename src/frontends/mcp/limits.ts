import { LIMITS, MIB } from '../../base/limits';

/** docs/agents.md lists these. */
export const MCP_LIMITS = {
  /** The largest input, and room for its envelope. */
  requestBytes: LIMITS.valueBytes + MIB,
  /** The official client drops the whole connection at 10 MiB. */
  resultBytes: 8 * MIB,
  pageBytes: 8 * MIB,
  /** How much may wait for a client to read it before logs and progress are dropped. */
  unreadBytes: MIB,
  manualBytes: MIB,
  /** How long a listing waits for computed schemas. Later ones are announced when they come. */
  describeMs: 5000,
  /** How long the calls under way may go on once the input has ended. */
  graceMs: 3000,

  // Over HTTP, for all clients together.
  callsAtOnce: 256,
  bytesAtOnce: 128 * MIB,
  sessions: 256,
  connections: 2048,
} as const;

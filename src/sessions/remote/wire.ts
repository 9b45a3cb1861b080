// What Toolcrib adds to AgentScope's protocol. AgentScope's client and manager ignore all of it.
import type { LogEntry, Outcome } from '../../model/outcome';

/** With this header, whose value is `WIRE_VERSION`, `call_tool` answers with an `OutcomeReply`. */
export const WIRE_HEADER = 'toolcrib-protocol';
export const WIRE_VERSION = '1';

/** A call's time limit, in milliseconds. */
export const TIMEOUT_HEADER = 'toolcrib-timeout-ms';

/** Asked for in `Accept`, `call_tool` answers in lines of JSON: `{ log }` for each entry as it comes, then the reply. */
export const LINES_TYPE = 'application/x-ndjson';

/** Begins the `version` of a sandbox that `toolcrib serve` runs. */
export const IMAGE_PREFIX = 'toolcrib/runtime-sandbox-';

export interface Reply {
  data: unknown;
  /** Why a creation gave null. */
  detail?: string;
  /** A creation gave a sandbox that another request had made. */
  reused?: boolean;
  /** A creation gave a sandbox that is to outlive its client's `stop`. */
  kept?: boolean;
}

export interface OutcomeReply {
  outcome: Outcome;
  logs: LogEntry[];
}

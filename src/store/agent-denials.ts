import path from 'node:path';
import { isRecord } from '../base/json';
import type { Denial } from '../model/outcome';

/** What the sandbox refused during an agent's call, left for an editor that has the script open. */
export interface AgentDenial {
  scriptFile: string;
  denied: Denial[];
  /** The call succeeded all the same. */
  ok: boolean;
  /** Milliseconds since 1970. */
  at: number;
}

function isAgentDenial(item: unknown): item is AgentDenial {
  if (!isRecord(item) || typeof item.scriptFile !== 'string' || !Array.isArray(item.denied)) return false;
  return item.denied.every((denial) => isRecord(denial) && typeof denial.target === 'string');
}

export const AGENT_DENIALS = {
  subject: 'denials under agents',
  version: 1,
  empty: [] as AgentDenial[],
  read: (data: unknown): AgentDenial[] | undefined =>
    Array.isArray(data) && data.every(isAgentDenial) ? data : undefined,
};

export function agentDenialsFile(home: string): string {
  return path.join(home, 'agents', 'denials.json');
}

import type { Grants } from '../../protocol/grants';
import type { Outcome } from '../../protocol/outcome';
import type { ScriptRef } from '../services/workspaces';

export interface Call {
  params: unknown;
  /** By parameter: what picking its path in a dialog allows. It holds for this call only. */
  picked: Record<string, Partial<Grants>>;
}

/** How a person gives parameters and sees a result. The Runner does everything between. */
export interface RunScreens {
  /** Undefined: the user gave up. */
  askForCall(ref: ScriptRef, previous: Call | undefined): Promise<Call | undefined>;
  showOutcome(ref: ScriptRef, call: Call, outcome: Outcome): Promise<void>;
}

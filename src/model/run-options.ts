import type { Grants, ScriptLimits } from './grants';
import type { Observer } from './outcome';

export interface RunOptions extends Observer, ScriptLimits {
  /** Grants for this call, on top of the stored ones. */
  allow?: Partial<Grants>;
  /** Variables for this call, over the stored ones. */
  env?: Record<string, string>;
  /** No writing, network or programs; throwaway storage; bridges use their mocks. */
  dryRun?: boolean;
}

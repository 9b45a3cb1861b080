import type { PanelState } from '../../../protocol/panel';

/** What a run panel starts with, whichever tool it is for. */
export function initialState(): Omit<PanelState, 'script' | 'input'> {
  return {
    focus: { intent: 'run', revision: 0 },
    runOnSave: false,
    variables: [],
    grants: [],
    live: null,
    shown: null,
    history: [],
  };
}

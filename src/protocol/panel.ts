import type { ErrorCode } from '../base/errors';
import type { JsonSchema } from '../base/json';
import type { LogEntry, Outcome, Progress } from '../model/outcome';

/** What the author has entered for a tool. */
export interface Input {
  params: unknown;
  dryRun: boolean;
}

export interface Logs {
  entries: LogEntry[];
  /** How many earlier entries were dropped. */
  dropped: number;
}

/** One finished call. */
export interface Run extends Input {
  id: string;
  /** Milliseconds since the epoch. */
  startedAt: number;
  outcome: Outcome;
  logs: Logs;
  /** The parts that were too large to keep. */
  omitted?: ('params' | 'value')[];
  /** A secret in the parameters or the outcome was replaced. */
  masked?: boolean;
}

export interface RunSummary extends Pick<Run, 'id' | 'startedAt' | 'dryRun'> {
  durationMs: number;
  failure?: ErrorCode;
  /** The parameters, on one short line. */
  params: string;
}

export type Remedy = 'variables' | 'permissions' | 'reinstall';

export interface ShownRun extends Run {
  /** The failing line, as `file:line`. */
  place?: string;
  remedy?: Remedy;
  /** What the sandbox refused, in words. */
  denials: string[];
  /** What Allow would grant, in words. Absent where no grant would help. */
  allows?: string;
  canSave: boolean;
}

/** What Enter does in the form. */
export type Intent = 'run' | 'debug';

export interface PanelState {
  script: {
    file: string;
    export?: string;
    name: string;
    description: string;
    schema?: JsonSchema;
    error?: string;
  };
  /** A new `revision` replaces what is in the form. */
  input: Input & { revision: number };
  /** A new `revision` moves the keyboard into the form. */
  focus: { intent: Intent; revision: number };
  runOnSave: boolean;
  variables: { name: string; state: string; missing: boolean }[];
  grants: string[];
  /** The call under way, with the end of its logs. */
  live: { progress: Progress; logs: LogEntry[] } | null;
  shown: ShownRun | null;
  history: RunSummary[];
}

export type ToPanel =
  { type: 'state'; patch: Partial<PanelState> } | { type: 'picked'; field: string; path: string };

/** Requests name runs, never grants or files, so a panel can widen nothing by itself. */
export type FromPanel =
  | { type: 'ready' | 'cancel' | 'openScript' | 'clearHistory' | 'managePermissions' }
  | { type: 'saveCase' | 'openResult' | 'goToError' | 'remedy' | 'allowOnce' | 'allowMore' }
  | { type: 'start'; intent: Intent }
  | { type: 'edit'; params: unknown }
  | { type: 'dryRun' | 'runOnSave'; on: boolean }
  | { type: 'pickPath'; field: string }
  | { type: 'setVariable'; name?: string }
  | { type: 'show' | 'rerun'; id: string }
  | { type: 'compare'; ids: string[] };

/** The texts of the panel, which the editor translates. */
export type PanelText =
  | 'input'
  | 'form'
  | 'json'
  | 'parametersAsJson'
  | 'jsonHelp'
  | 'suggestions'
  | 'problemAt'
  | 'fixJson'
  | 'noParameters'
  | 'required'
  | 'notSet'
  | 'default'
  | 'variant'
  | 'option'
  | 'browse'
  | 'moreLines'
  | 'addItem'
  | 'remove'
  | 'notJson'
  | 'roundedField'
  | 'roundedJson'
  | 'anyJson'
  | 'run'
  | 'debug'
  | 'cancel'
  | 'dryRun'
  | 'dryRunHelp'
  | 'runOnSave'
  | 'running'
  | 'openScript'
  | 'result'
  | 'succeeded'
  | 'failed'
  | 'sandbox'
  | 'saveCase'
  | 'openResult'
  | 'omitted'
  | 'tree'
  | 'table'
  | 'text'
  | 'image'
  | 'showMore'
  | 'cutShort'
  | 'denied'
  | 'allows'
  | 'allowOnce'
  | 'allowMore'
  | 'variables'
  | 'permissions'
  | 'reinstall'
  | 'logs'
  | 'dropped'
  | 'history'
  | 'rerun'
  | 'select'
  | 'compare'
  | 'compareHelp'
  | 'clearHistory'
  | 'setup'
  | 'change'
  | 'noGrants';

export type PanelTexts = Record<PanelText, string>;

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
    /** It may have one, which could not be read. */
    isSchemaUnknown?: boolean;
    error?: string;
  };
  /** Set where the tool runs in a session. Such a panel has only the form, the result and the logs. */
  session?: {
    /** The session and its sandbox, in words. */
    place: string;
    /** What the editor is to give back when it restores the tab. */
    saved: unknown;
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

/** What the editor tells a panel. */
export interface ToPanel {
  patch: Partial<PanelState>;
}

/** Requests name runs, never grants or files, so a panel can widen nothing by itself. */
export type PanelMethods = Record<
  'ready' | 'cancel' | 'openScript' | 'clearHistory' | 'managePermissions',
  () => unknown
> &
  Record<'saveCase' | 'openResult' | 'goToError' | 'remedy' | 'allowOnce' | 'allowMore', () => unknown> &
  Record<'dryRun' | 'runOnSave', (request: { on: boolean }) => unknown> &
  Record<'show' | 'rerun', (request: { id: string }) => unknown> & {
    start(request: { intent: Intent }): unknown;
    edit(request: { params: unknown }): unknown;
    setVariable(request: { name?: string }): unknown;
    compare(request: { ids: string[] }): unknown;
    /** Undefined if the user cancelled. */
    pickPath(): string | undefined;
  };

/** The editor translates these, since a webview cannot. The panel fills in each `{0}`. */
export const PANEL_TEXTS = {
  input: 'Input',
  form: 'Form',
  json: 'JSON',
  parametersAsJson: 'Parameters as JSON',
  jsonHelp: 'Ctrl+Space suggests. Ctrl+Enter runs.',
  suggestions: 'Suggestions',
  problemAt: 'Line {0}: {1}',
  fixJson: 'Correct the JSON first.',
  noParameters: 'This tool declares no parameters.',
  unknownParameters: 'The parameters are not known until the tool loads.',
  required: 'required',
  notSet: 'not set',
  default: '{0} (default)',
  variant: 'Kind of {0}',
  option: 'Option {0}',
  browse: 'Pick a path for {0}',
  moreLines: 'Shift+Enter adds a line',
  addItem: 'Add Item',
  remove: 'Remove {0}',
  notJson: 'Not JSON, so it is sent as text.',
  roundedField: 'As a number, {0} would become {1}, so this is sent as text.',
  roundedJson: '{0} would become {1}. Put it in quotes, and have the tool take text.',
  anyJson: 'JSON or text',
  run: 'Run',
  debug: 'Debug',
  cancel: 'Cancel',
  dryRun: 'Dry run',
  dryRunHelp: 'No writing, network or programs. Bridges use their mocks.',
  runOnSave: 'Run on save',
  running: 'Running…',
  openScript: 'Open Script',
  result: 'Result',
  succeeded: 'Succeeded in {0}',
  failed: '{0} after {1}',
  sandbox: 'Sandbox: {0}',
  saveCase: 'Save as Case',
  openResult: 'Open in Editor',
  omitted: 'The result was too large for the history.',
  tree: 'Tree',
  table: 'Table',
  text: 'Text',
  image: 'Image',
  content: 'Content',
  binary: '{0} bytes',
  showMore: 'Show more ({0} left)',
  cutShort: 'Open it in the editor to see the rest.',
  denied: 'The sandbox did not let it:',
  allows: 'Allowing lets it: {0}',
  allowOnce: 'Allow and Run Again',
  allowMore: 'More Choices…',
  variables: 'Set Variable…',
  permissions: 'Manage Permissions…',
  reinstall: 'Reinstall Packages',
  logs: 'Logs',
  dropped: '{0} earlier entries were dropped. The last 1 MiB is kept.',
  history: 'History',
  rerun: 'Rerun the call of {0}',
  select: 'Select the call of {0}',
  compare: 'Compare',
  compareHelp: 'Select two runs to compare.',
  clearHistory: 'Clear History',
  setup: 'Variables and Permissions',
  change: 'Change {0}',
  noGrants: 'It has been granted nothing.',
};

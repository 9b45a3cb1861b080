import type { JsonSchema } from '../base/json';

/** A text of the editor, in each of its languages. */
export interface Localized {
  en: string;
  zh: string;
}

/** A field of a kind's section in `meta`. */
export interface SectionField {
  type: 'string' | 'boolean' | 'schema' | 'annotations' | 'list';
  /** Shown by completion and hover. */
  doc: string;
  /** The property of `Script` that takes its value. */
  property?:
    | 'name'
    | 'title'
    | 'annotations'
    | 'description'
    | 'inputSchema'
    | 'outputSchema'
    | 'deterministic'
    | 'aggregate'
    | 'table'
    | 'database'
    | 'on'
    | 'cron'
    | 'files';
  /** Leaving it out is a finding. */
  expected?: boolean;
  /** The script cannot run with a wrong value here; if it is `required`, nor with none. */
  strict?: boolean;
  required?: boolean;
  /** What a list may hold. */
  choices?: readonly string[];
}

export interface SectionProblem {
  field: string;
  message: string;
  hint: string;
}

/** What `toolcrib new` and New Script write. */
export interface Template {
  /** The argument of `toolcrib new`. */
  id: string;
  label: Localized;
  detail: Localized;
  text(name: string, funcName: string): string;
  /** A command line that runs the new script. */
  tryIt(name: string): string;
}

/** All that differs between kinds of script. Other code reads these fields, and never compares `name`. */
export interface Kind {
  /** The value of `Script.kind`. */
  name: string;
  /** For messages, with its article: "an action". */
  noun: string;

  /** The spellings of `meta.type`, the usual one first. Each is also a name for the section. */
  types: readonly string[];
  /** Shown by completion and hover. */
  doc: string;
  fields: Readonly<Record<string, SectionField>>;
  /** The name of a new script, given what the user typed. By default, just that. */
  nameFrom?(typed: string): string;
  /** Why a script of this kind should not have this name. */
  nameProblem?(name: string): string | undefined;
  /** Why these fields, each of the right type, cannot run. One that has no key is not known yet. */
  sectionProblem?(section: Record<string, unknown>): SectionProblem | undefined;

  /** Whether it can have variables, and be granted files, the network and programs. */
  grantable: boolean;

  /** What a call passes: one object that schemas describe, a list of arguments, each chosen row of a table, or an
   * object that is the same for all scripts of the kind. */
  input: 'object' | 'arguments' | 'rows' | 'fixed';
  /** Of a fixed input. */
  inputSchema?: JsonSchema;
  /** Its function must return a value, not a promise. */
  synchronous: boolean;
  /** The globals that it gets beyond those of every script. */
  globals: readonly string[];
  /** Whether agents, sessions and `callTool` see it. */
  forAgents: boolean;
  /** Whether each SQL connection registers it as a function. */
  sqlFunction: boolean;
  /** What calls it unasked: a write to its table, the commit of one, a column of its type, or a watcher. */
  runsOn?: 'write' | 'commit' | 'column' | 'watch';
  /** The parameter list of a function that a quick fix writes. */
  parameters: string;
  /** The types that TypeScript is told for parameters with none. An input object gets its own from the schema. */
  parameterTypes?: readonly string[];

  template: Template;
  editor: {
    /** Of its group in the Tools view. */
    title: Localized;
    /** A codicon. */
    icon: string;
    /** What Run Tool executes with the script's file. Without one, it opens the run panel. */
    runCommand?: string;
  };
}

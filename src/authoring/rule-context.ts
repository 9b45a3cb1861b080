import type * as t from '@babel/types';
import type { Grants } from '../model/grants';
import type { Script } from '../model/script';
import type { Evaluator } from '../syntax/evaluator';
import type { SyntaxIndex } from '../syntax/syntax-index';
import type { Value } from '../syntax/value';
import type { Annotator } from './annotator';
import type { Edit, Finding, Fix, RuleCode, Severity, Span } from './findings';
import type { Shape } from './shapes';
import type { Writer } from './writer';

/** What a rule may ask about the world outside the file. */
export interface WorkspaceInfo {
  root: string;
  /** The other scripts that have this one's name. */
  namesakesOf(script: Script): Script[];
  /** With its computed parts, where an earlier run has told them. */
  known(script: Script): Script;
  /** Says that there are too many tools, for the first one past a client's limit only. */
  excessAt(script: Script): string | undefined;
  /** The folder whose node_modules has the script's own packages, once they are installed. */
  toolboxOf(script: Script): string | undefined;
  /** The peers of the packages that toolcrib.lock has for the script. */
  lockedPeersOf?(script: Script): string[];
  /** The ranges that toolcrib.lock has for the script, if it has a say. Throws where it cannot be read. */
  lockedRangesOf?(script: Script): Readonly<Record<string, string>> | undefined;
  /** What the user has allowed it, where that is known. */
  grantsOf(script: Script): Grants | undefined;
}

/** A finding, before it has lines and columns. */
export interface Fault {
  code: RuleCode;
  at: t.Node | Span;
  message: string;
  severity?: Severity;
  related?: Finding['related'];
  /** Undefined stands for a fix that cannot be written here. */
  fixes?: (Fix | undefined)[];
}

/**
 * One script with the syntax behind each of its parts. Every format gives these same fields, so that the
 * checker, completion and the TypeScript plugin need not know the format.
 */
export interface Outline {
  script: Script;
  evaluator: Evaluator;
  /** Set where the format allows this script but Toolcrib cannot run it. It gets this finding, and is not listed. */
  unsupported?: Fault;
  /** The file only may be of this format. Where another format reads it too, that one counts. */
  uncertain?: boolean;
  /** It was written for another framework, so of the rules for every format, only those of clients are true. */
  foreign?: boolean;

  /** The object that holds its `id` or `name`, and its `manual`. */
  naming: Value;
  /** Those that it has. */
  schemas: Partial<Record<'input' | 'output' | 'environment', Value>>;
  /** An object or array of packages; the primitive `undefined` where it declares none. */
  dependencies: Value;
  /** Its metadata, in groups. The first computed value of each group gets a finding. */
  metadata: Value[][];
  /** The function that a call runs, where it is written in this file. */
  entry?: t.Function;
  /** Where the metadata names that function in a string, and where the function's own name is. */
  entryReference?: { from: Span; to: Span };
  /** Other functions whose first parameter is the input. */
  inputReaders?: t.Function[];
  /** What `this` is in those functions. */
  self?: Value;
  /** Using a package of the workspace without declaring it is usual in this format, and no finding. */
  usesWorkspacePackages?: boolean;

  /** The format's own rules. Those of language/rules/ hold for every format. */
  rules: Rule[];
  /** The edits that declare these packages where `dependencies` is absent. */
  addDependencies(context: RuleContext, packages: Record<string, string>): Edit[] | undefined;
  /** For completion and hover: the outermost pieces of its metadata, each with what it may hold. */
  shapes(): [Value, Shape][];
  /** Tells TypeScript how the sandbox calls the script. */
  annotate(annotator: Annotator): void;
}

/** The script that the rules look at. */
export interface RuleContext {
  text: string;
  script: Script;
  outline: Outline;
  index: SyntaxIndex;
  workspace: WorkspaceInfo;
  write: Writer;
  report(fault: Fault): void;
}

export type Rule = (context: RuleContext) => void;

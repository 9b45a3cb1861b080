import type { Outline } from '../authoring/rule-context';
import type { Kind, Template } from '../kinds';
import type { ReportedMetadata, Script } from '../model/script';
import type { Evaluator } from '../syntax/evaluator';
import type { Value } from '../syntax/value';

/** A file's text, parsed. */
export interface ParsedFile {
  file: string;
  text: string;
  evaluator: Evaluator;
  /** Its ES exports as an object, or `module.exports`. */
  exported: Value;
}

/** What `toolcrib new` and New Script write. */
export interface ScriptTemplate extends Omit<Template, 'text'> {
  kind: Kind;
  /** Relative to the workspace. */
  file(name: string): string;
  text(name: string): string;
  /** Whether a first manual is written beside it. */
  hasManual?: boolean;
}

/** How a guest is asked for the scripts that a file's syntax does not show. */
export interface Inquiry {
  /** Whether a file with this text is asked though nobody named it. */
  isDue?(text: string): boolean;
  /** A script with computed parts, which stands for the file. Undefined where this format has nothing to ask. */
  question(parsed: ParsedFile): Script | undefined;
  /** `answer` is the question with its computed parts filled in. */
  scriptsIn(question: Script, answer: Script): Script[];
}

/**
 * All that differs between formats on the host. Other code reads these fields, and never compares `name`.
 * A format must not import the parser: listing a workspace loads it only for a file that may be a script.
 */
export interface Format {
  /** The value of `Script.format`, and the key of its row in processes/guest/formats/. */
  name: string;
  /** Completes "A script is …", for the user who named a file that is none. */
  summary: string;
  /** A hidden folder, and the folder in it that is searched for scripts even where git ignores it. */
  home?: [hidden: string, inner: string];
  /** Its scripts were not named with Toolcrib in mind, so another format's script of the same name keeps it. */
  yieldsName?: boolean;
  /** A `structuredContent` that its scripts return goes to an agent in place of the whole value. */
  returnsMcpResults?: boolean;
  /** A quick test of the text. False means that the file certainly has no script of this format. */
  mayMatch(file: string, text: string): boolean;
  /** The kind of script that a file has by its text alone, for when it is broken or too large to parse. */
  guessKind(file: string, text: string): Kind | undefined;
  /** The file's scripts of this format, if any. Where there can be several, each has its `export`. */
  read(parsed: ParsedFile): Outline[];
  /** A copy of `script` with those of its computed parts filled in that a guest reported. */
  withReport(script: Script, reported: ReportedMetadata): Script;
  inquiry?: Inquiry;
  templates: ScriptTemplate[];
}

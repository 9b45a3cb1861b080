import type { File } from '@babel/types';
import type { Outline } from '../authoring/rule-context';
import { ToolcribError, type ErrorInfo } from '../base/errors';
import type { Script } from '../model/script';
import { Evaluator } from '../syntax/evaluator';
import { exportsOf } from '../syntax/exports';
import { parseSource } from '../syntax/parse';
import { shownLine } from '../syntax/shown-line';
import { SyntaxIndex } from '../syntax/syntax-index';
import { FORMATS } from '.';
import type { ParsedFile } from './format';
import { mayBeScript, unreadableScripts } from './recognise';

/** One parse of a file's text, and all that follows from it. */
export interface Reading {
  file: string;
  text: string;
  tree?: File;
  /** Why the text could not be parsed. */
  error?: ErrorInfo;
  outlines: Outline[];
  /** Those that are listed. */
  scripts: Script[];
}

function parsedFile(file: string, text: string, tree: File): ParsedFile {
  const evaluator = new Evaluator(new SyntaxIndex(tree.program));
  return { file, text, evaluator, exported: exportsOf(evaluator) };
}

/** What a guest may be asked about a file, in the order of the formats. Throws where it cannot be parsed. */
export function questionsAbout(file: string, text: string): Script[] {
  const parsed = parsedFile(file, text, parseSource(file, text));
  return FORMATS.flatMap(({ inquiry }) => inquiry?.question(parsed) ?? []);
}

function outlinesOf(file: string, text: string, tree: File): Outline[] {
  const parsed = parsedFile(file, text, tree);
  const found = FORMATS.map((format) => format.read(parsed)).filter((outlines) => outlines.length > 0);
  return found.find((outlines) => outlines.some(({ uncertain }) => !uncertain)) ?? found[0] ?? [];
}

/** Reads a file's scripts without running them. Never throws: one that cannot be parsed is `unread`. */
export function readSource(file: string, text: string): Reading {
  return mayBeScript(file, text) ? parseScripts(file, text) : { file, text, outlines: [], scripts: [] };
}

/** The same without the quick test, which half-typed metadata may fail. */
export function parseScripts(file: string, text: string): Reading {
  try {
    const tree = parseSource(file, text);
    const outlines = outlinesOf(file, text, tree);
    const scripts = outlines
      .filter(({ unsupported }) => !unsupported)
      .map(({ script }) => ({ ...script, line: shownLine(text, script.line) }));
    return { file, text, tree, outlines, scripts };
  } catch (thrown) {
    const error = (
      thrown instanceof RangeError
        ? new ToolcribError('INVALID_SCRIPT', 'The code is nested too deeply to be read.')
        : ToolcribError.from(thrown)
    ).toJSON();
    return { file, text, error, outlines: [], scripts: unreadableScripts(file, text, error) };
  }
}

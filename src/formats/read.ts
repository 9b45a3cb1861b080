import type { File } from '@babel/types';
import { ToolcribError } from '../base/errors';
import { outlineEidos, readEidos, type EidosOutline } from './eidos/read';
import { isForeignTool } from './promptx/foreign';
import { outlinePromptx, readPromptx, type PromptxOutline } from './promptx/read';
import { parseSource } from '../syntax/parse';
import { isInToolFolder, mayBeScript, meetsPromptxRule, unreadableScript } from './recognise';
import type { Script } from '../model/script';
import { Evaluator } from '../syntax/evaluator';
import { exportsOf } from '../syntax/exports';
import { SyntaxIndex } from '../syntax/syntax-index';
import { shownLine } from '../syntax/shown-line';

/** What a script says, with the syntax behind each part. */
export type Outline = PromptxOutline | EidosOutline;

export function outlineOf(file: string, text: string, tree: File): Outline | undefined {
  const evaluator = new Evaluator(new SyntaxIndex(tree.program));
  const exported = exportsOf(evaluator);
  const eidos = outlineEidos(evaluator, exported);
  if (!meetsPromptxRule(file, text)) return eidos;
  const promptx = outlinePromptx(evaluator, exported);
  if (!isInToolFolder(file) && isForeignTool(file, promptx)) return eidos;
  return eidos && !promptx.methods.has('getMetadata') ? eidos : promptx;
}

/** Undefined for a kind of script that Toolcrib does not run. */
export function scriptOf(file: string, text: string, outline: Outline): Script | undefined {
  const script = outline.format === 'promptx' ? readPromptx(file, outline) : readEidos(file, text, outline);
  return script && { ...script, line: shownLine(text, script.line) };
}

/** One parse of a file's text, and all that follows from it. */
export interface Reading {
  file: string;
  text: string;
  tree?: File;
  outline?: Outline;
  script?: Script;
}

/** Never throws: a script that cannot be parsed is `unread`, and has the reason as its error. */
export function readSource(file: string, text: string): Reading {
  if (!mayBeScript(file, text)) return { file, text };
  try {
    const tree = parseSource(file, text);
    const outline = outlineOf(file, text, tree);
    return { file, text, tree, outline, script: outline && scriptOf(file, text, outline) };
  } catch (thrown) {
    const error =
      thrown instanceof RangeError
        ? new ToolcribError('INVALID_SCRIPT', 'The code is nested too deeply to be read.')
        : ToolcribError.from(thrown);
    return { file, text, script: unreadableScript(file, text, error.toJSON()) };
  }
}

/** Reads a script without running it. Undefined where the file is no script. Never throws. */
export function readScript(file: string, text: string): Script | undefined {
  return readSource(file, text).script;
}

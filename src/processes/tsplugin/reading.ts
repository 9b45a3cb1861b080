import type ts from 'typescript';
import { annotationsFor, OWN_INPUT, type Insertion } from '../../authoring/annotator';
import { declareKnown } from '../../language/assist/declarations';
import { inputSchemaOf, packagesOf, readableSchema, tryOutline } from '../../language/assist/parts';
import { LIMITS } from '../../base/limits';
import { readScript, scriptOf, type Outline } from '../../formats/read';
import { mayBeScript } from '../../formats/recognise';
import { AnnotatedText, carriedOver } from './annotated-text';

export type TypeScript = typeof ts;

/** What the plugin knows of one version of a script. */
export interface Reading {
  annotated: AnnotatedText;
  insertions: Insertion[];
  inputs: [name: string, schema: unknown][];
  packages: string[];
  /** The types of this script alone: its input, and the modules that it loads. */
  declarations: string;
  /** Missing while the text is too broken to have one. */
  outline?: Outline;
}

const LOAD_CALL = /\b(?:loadModule|importModule|importx)\s*\(\s*(['"`])([^'"`$\\\n]+)\1/g;

/** Blanks each function body that holds a syntax error, keeping every offset. TypeScript's parser finds them. */
function withoutBrokenBodies(typescript: TypeScript, file: string, text: string): string {
  const source = typescript.createSourceFile(file, text, typescript.ScriptTarget.Latest);
  const { parseDiagnostics = [] } = source as { parseDiagnostics?: ts.DiagnosticWithLocation[] };
  let mended = text;
  const visit = (node: ts.Node): void => {
    if (!parseDiagnostics.some(({ start }) => node.pos <= start && start <= node.end)) return;
    if (!typescript.isBlock(node)) return typescript.forEachChild(node, visit);
    const [from, to] = [node.statements.pos, Math.max(node.statements.pos, node.end - 1)];
    mended = mended.slice(0, from) + ' '.repeat(to - from) + mended.slice(to);
  };
  visit(source);
  return mended;
}

type Facts = Omit<Reading, 'annotated' | 'declarations'>;

function factsOf(typescript: TypeScript, file: string, text: string, last?: Reading): Facts | undefined {
  const parsed = tryOutline(file, text) ?? tryOutline(file, withoutBrokenBodies(typescript, file, text));
  if (!parsed) {
    if (!last) return readScript(file, text) && { insertions: [], inputs: [], packages: [] };
    const insertions = carriedOver(last.insertions, last.annotated.original, text) ?? [];
    return { insertions, inputs: last.inputs, packages: last.packages };
  }
  const { outline } = parsed;
  const script = outline && scriptOf(file, text, outline);
  if (!outline || !script) return undefined;
  const schema = readableSchema(inputSchemaOf(outline));
  return {
    outline,
    insertions: annotationsFor(script, text, outline),
    inputs: [...new Set([OWN_INPUT, script.name])].map((name) => [name, schema]),
    packages: packagesOf(outline),
  };
}

/** Undefined where the file is no script. Half-typed text borrows from the `last` reading. */
export function read(
  typescript: TypeScript,
  file: string,
  text: string,
  last?: Reading,
): Reading | undefined {
  if (text.length > LIMITS.sourceBytes || !mayBeScript(file, text)) return undefined;
  const facts = factsOf(typescript, file, text, last);
  if (!facts) return undefined;
  const loaded = [...text.matchAll(LOAD_CALL)].map(([, , specifier]) => specifier!);
  return {
    ...facts,
    annotated: new AnnotatedText(text, facts.insertions),
    declarations: declareKnown(facts.inputs, [...new Set([...facts.packages, ...loaded])]),
  };
}

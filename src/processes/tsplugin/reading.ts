import { Annotator, inputKeyOf, type Insertion } from '../../authoring/annotator';
import { declareKnown } from '../../language/assist/declarations';
import { LIMITS } from '../../base/limits';
import type { Outline } from '../../authoring/rule-context';
import { mayBeScript } from '../../formats/recognise';
import { AnnotatedText, carriedOver } from './annotated-text';
import { LOADER_NAMES } from '../../base/specifiers';
import { asWritten, isContainer, stringIn, written, type Value } from '../../syntax/value';
import { splitDependency } from '../../formats/declarations';
import { readSource } from '../../formats/read';
import { repair } from '../../language/repair';
import { isTypeScript } from '../../base/source-files';

/** What the plugin knows of one version of a script. */
export interface Reading {
  annotated: AnnotatedText;
  insertions: Insertion[];
  inputs: [name: string, schema: unknown][];
  packages: string[];
  /** The types of this script alone: its input, and the modules that it loads. */
  declarations: string;
  /** Empty while the text is too broken to have any. */
  outlines: Outline[];
}

const LOAD_CALL = new RegExp(`\\b(?:${LOADER_NAMES.join('|')})\\s*\\(\\s*(['"\`])([^'"\`$\\\\\\n]+)\\1`, 'g');
const MAX_VALUES = 50_000;

/** What can be read of a schema. A computed part allows anything, and so does an object that is partly computed. */
function readableSchema(root: Value | undefined): unknown {
  let room = MAX_VALUES;
  const convert = (value: Value | undefined, within: Value[]): unknown => {
    if (value?.kind === 'primitive') return value.value;
    if (!isContainer(value) || within.includes(value) || room-- < 0) return {};
    const fields = [...value.fields].map(([name, field]) => [name, convert(field.value, [...within, value])]);
    if (value.kind === 'array') return [...fields.map(([, item]) => item), ...(value.open ? [{}] : [])];
    const properties = written(value, 'properties');
    if (isContainer(properties) && properties.open) fields.push(['additionalProperties', true]);
    return Object.fromEntries(fields);
  };
  return convert(root, []);
}

function packagesOf({ dependencies }: Outline): string[] {
  const declared = asWritten(dependencies);
  if (!isContainer(declared)) return [];
  if (declared.kind === 'object') return [...declared.fields.keys()];
  const items = [...declared.fields.values()].flatMap(({ value }) => stringIn(value) ?? []);
  return items.map((item) => splitDependency(item)[0]);
}

type Facts = Omit<Reading, 'annotated' | 'declarations'>;

function factsOf(file: string, text: string, last?: Reading): Facts | undefined {
  const typed = readSource(file, text);
  const source = repair(typed) ?? typed;
  const outlines = source.outlines.filter(({ unsupported }) => !unsupported);
  // A repair may have blanked the very function that is being typed.
  if (typed.error && last && !outlines.some(({ entry }) => entry)) {
    const insertions = carriedOver(last.insertions, last.annotated.original, text) ?? [];
    return { outlines: [], insertions, inputs: last.inputs, packages: last.packages };
  }
  if (source.scripts.length === 0) return undefined;
  const annotator = new Annotator(text, isTypeScript(file));
  for (const outline of outlines) outline.annotate(annotator);
  return {
    outlines,
    insertions: annotator.insertions.sort((a, b) => a.at - b.at),
    inputs: outlines.flatMap(({ script, schemas }) => {
      const schema = readableSchema(asWritten(schemas.input));
      return [...new Set([inputKeyOf(script), script.name])].map((name): [string, unknown] => [name, schema]);
    }),
    packages: outlines.flatMap(packagesOf),
  };
}

/** Undefined where the file is no script. Half-typed text borrows from the `last` reading. */
export function read(file: string, text: string, last?: Reading): Reading | undefined {
  if (text.length > LIMITS.sourceBytes || !mayBeScript(file, text)) return undefined;
  const facts = factsOf(file, text, last);
  if (!facts) return undefined;
  const loaded = [...text.matchAll(LOAD_CALL)].map(([, , specifier]) => specifier!);
  return {
    ...facts,
    annotated: new AnnotatedText(text, facts.insertions),
    declarations: declareKnown(facts.inputs, [...new Set([...facts.packages, ...loaded])]),
  };
}

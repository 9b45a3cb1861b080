import type * as t from '@babel/types';
import { inputTypeOf, type Annotator } from '../../authoring/annotator';
import { schema } from '../../authoring/schema-shape';
import { flag, list, object, text, type Shape } from '../../authoring/shapes';
import { stemOf, type Script } from '../../model/script';
import { isContainer, written, type Value } from '../../syntax/value';
import { ANNOTATIONS, DEPENDENCIES, ENVIRONMENT, PERMISSIONS } from '../shapes';
import { isSchemaEnvelope } from './metadata';
import type { PromptxSyntax } from './read';

const DESCRIPTION = text('What it does. An agent reads this to decide when to call it.');
const INPUT = schema('The JSON Schema of the input. Defaults are applied, then the input is checked.');

const metadataShape = (file: string) =>
  object('', () => ({
    id: text('The name that the tool is called by.'),
    name: text('A name to show. Without `id`, the tool is called by it.'),
    description: DESCRIPTION,
    manual: {
      ...text('`@manual://name` refers to `name.manual.md` beside the script.'),
      names: [`@manual://${stemOf(file)}`],
    },
    permissions: PERMISSIONS,
    title: text('A name for clients to show, in place of `name`.'),
    annotations: ANNOTATIONS,
    version: text("The tool's own version."),
    author: text('Who wrote it.'),
    category: text('The group that it belongs to.'),
    tags: list('Words to find it by.'),
    scenarios: list('When to use it.'),
    limitations: list('What it cannot do.'),
  }));

const BUSINESS_ERROR = object('', () => ({
  code: text("The failure's `scriptCode`."),
  description: text('What went wrong.'),
  match: { doc: "A regular expression, or a piece of text, to find in the failure's message.", fill: '/$0/' },
  solution: text('The hint that the caller gets.'),
  retryable: flag('Whether calling again may help.'),
}));

/** getSchema() gives a schema, or `{ parameters, environment }`. Until a field tells which, both are offered. */
function schemaShape(result: Value): Shape {
  const envelope = { parameters: INPUT, environment: ENVIRONMENT };
  if (isSchemaEnvelope((key) => !!written(result, key))) return object('', () => envelope);
  const keywords = INPUT.fields!();
  const isBare = Object.keys(keywords).some((name) => written(result, name));
  return object('', () =>
    isBare ? { ...keywords, environment: ENVIRONMENT } : { ...envelope, ...keywords },
  );
}

export function shapesOf(file: string, { parts, tool, evaluator }: PromptxSyntax): [Value, Shape][] {
  const roots: [Value, Shape][] = [
    [parts.metadata, metadataShape(file)],
    [parts.schema, schemaShape(parts.schema)],
    [parts.dependencies, DEPENDENCIES],
  ];
  const errors = written(tool, 'getBusinessErrors');
  if (errors?.kind === 'function') roots.push([evaluator.resultOf(errors, tool), list('', BUSINESS_ERROR)]);
  return roots.filter(([value]) => isContainer(value));
}

const MEMBERS: [string, string, string][] = [
  ['api', 'Toolcrib.Api', 'Logs, variables, storage, bridges, programs and other tools.'],
  ['__toolDir', 'string', "This tool's own writable folder."],
  ['__toolName', 'string', "This tool's name."],
];

export function annotateTool(annotator: Annotator, script: Script, { tool, evaluator }: PromptxSyntax): void {
  const done = new Set<t.Node>();
  const annotate = (method: Value | undefined, ...types: string[]) => {
    if (method?.kind !== 'function' || done.has(method.node)) return;
    done.add(method.node);
    annotator.parameters(method.node, types);
  };
  annotator.members(tool, MEMBERS);
  annotate(written(tool, 'execute'), inputTypeOf(script), 'Toolcrib.Context');
  annotate(written(tool, 'validate'), inputTypeOf(script));
  const getBridges = written(tool, 'getBridges');
  const bridges = getBridges?.kind === 'function' ? evaluator.resultOf(getBridges, tool) : undefined;
  for (const { value } of isContainer(bridges) ? bridges.fields.values() : []) {
    for (const mode of ['real', 'mock']) annotate(written(value, mode), 'any', 'Toolcrib.Api');
  }
}

import { KIND_OF_TYPE, sectionNamesOf } from '../eidos/metadata';
import type { EidosOutline } from '../eidos/read';
import type { PromptxOutline } from './read';
import type { Outline } from '../read';
import { isContainer, type Value } from '../../syntax/value';
import { isEnvelope, written } from '../../language/assist/parts';
import { schema } from '../../authoring/schema-shape';
import { flag, list, map, object, text, type Shape } from '../../authoring/shapes';

const DESCRIPTION = text('What it does. An agent reads this to decide when to call it.');
const INPUT = schema('The JSON Schema of the input. Defaults are applied, then the input is checked.');
const ENVIRONMENT = schema(
  'The JSON Schema of the variables, such as keys, that the user sets for this script.',
);
const DEPENDENCIES = map('The npm packages to install, each with its version range.', {
  refersTo: 'package',
});

const PERMISSIONS = object('What the script asks the user for. Asking grants nothing.', () => ({
  read: list('Files and folders to read.'),
  write: list('Files and folders to write.'),
  net: list('Hosts to reach, such as `example.com` or `example.com:8443`.'),
  build: list('Packages whose install scripts must run.'),
  run: flag('Whether it starts other programs.'),
}));

const METADATA = object('', () => ({
  id: text('The name that the tool is called by.'),
  name: text('A name to show. Without `id`, the tool is called by it.'),
  description: DESCRIPTION,
  manual: { ...text('`@manual://name` refers to `name.manual.md` beside the script.'), refersTo: 'manual' },
  permissions: PERMISSIONS,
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

const ACTION = object(
  'A row action: `fn(row, { tableId, viewId, rowId })`, with the `eidos` global.',
  () => ({
    name: text('The name in the menu of a row.'),
    description: text('What it does to a row.'),
  }),
);

const SECTIONS: Readonly<Record<string, Shape>> = {
  tool: object('A tool for agents, with a checked input and output.', () => ({
    name: text('The name that the tool is called by.'),
    description: DESCRIPTION,
    inputJSONSchema: INPUT,
    outputJSONSchema: schema('The JSON Schema that the result must fit.'),
  })),
  action: ACTION,
  tableAction: { ...ACTION, doc: 'Another name for `action`.' },
  udf: object('A synchronous function for SQL.', () => ({
    name: text("The function's name in SQL."),
    description: text('What it computes.'),
    deterministic: flag('Whether the same arguments always give the same result. An index needs that.'),
  })),
};

function metaShape({ type = '', meta }: EidosOutline): Shape {
  const suited = KIND_OF_TYPE.has(type) ? sectionNamesOf(type) : Object.keys(SECTIONS);
  const present = suited.filter((name) => meta.fields.has(name));
  const sections = present.length > 0 ? present : KIND_OF_TYPE.has(type) ? [type] : suited;
  const kinds = Object.entries(SECTIONS).map(([name, { doc = '' }]) => [name, doc] as const);
  return object('', () => ({
    type: { ...text('The kind of script.'), values: Object.fromEntries(kinds) },
    funcName: { ...text('The function of this file that is called.'), refersTo: 'function' },
    ...Object.fromEntries(sections.map((name) => [name, SECTIONS[name]!])),
    dependencies: DEPENDENCIES,
    environment: ENVIRONMENT,
    permissions: PERMISSIONS,
  }));
}

/** getSchema() gives a schema, or `{ parameters, environment }`. Until a field tells which, both are offered. */
function schemaShape(result: Value): Shape {
  const envelope = { parameters: INPUT, environment: ENVIRONMENT };
  if (isEnvelope(result)) return object('', () => envelope);
  const keywords = INPUT.fields!();
  const isBare = Object.keys(keywords).some((name) => written(result, name));
  return object('', () =>
    isBare ? { ...keywords, environment: ENVIRONMENT } : { ...envelope, ...keywords },
  );
}

function promptxRoots({ parts, tool, evaluator }: PromptxOutline): [Value, Shape][] {
  const roots: [Value, Shape][] = [
    [parts.metadata, METADATA],
    [parts.schema, schemaShape(parts.schema)],
    [parts.dependencies, DEPENDENCIES],
  ];
  const errors = written(tool, 'getBusinessErrors');
  if (errors?.kind === 'function') roots.push([evaluator.resultOf(errors, tool), list('', BUSINESS_ERROR)]);
  return roots.filter(([value]) => isContainer(value));
}

/** The outermost pieces of a script's metadata, each with what it may hold. */
export function rootsOf(outline: Outline): [Value, Shape][] {
  if (outline.format === 'promptx') return promptxRoots(outline);
  return outline.unsupported ? [] : [[outline.meta, metaShape(outline)]];
}

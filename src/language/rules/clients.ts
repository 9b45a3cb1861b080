import { isDeepStrictEqual } from 'node:util';
import { nameValueIn } from '../../authoring/field-rules';
import type { Fix } from '../../authoring/findings';
import type { RuleContext } from '../../authoring/rule-context';
import { fix, replacement, type Writer } from '../../authoring/writer';
import { kindOf } from '../../kinds';
import type { AdvertisedInput } from '../../schema/agents/advertised';
import {
  descriptionProblem,
  nameProblem,
  placed,
  schemaProblems,
  type SchemaProblem,
  type SchemaStep,
} from '../../schema/agents/client-rules';
import { descriptionOf, knownInputOf } from '../../schema/agents/definition';
import {
  entriesOf,
  fieldOf,
  keyOf,
  stringIn,
  toJson,
  written,
  type Container,
  type Value,
} from '../../syntax/value';
import { resolvePointer, typesOf } from '../schema/structure';

const BRANCHES = ['allOf', 'anyOf', 'oneOf'];
const NESTED = ['oneOf', 'allOf', 'not', 'if'];

/** These schemas, and those that speak of the same value. */
function withBranches(schemas: Value[], root: Value): Container[] {
  const found = new Set(schemas);
  for (const schema of found) {
    if (schema.kind !== 'object') continue;
    const reference = stringIn(fieldOf(schema, '$ref'));
    const branches = BRANCHES.flatMap((keyword) =>
      entriesOf(fieldOf(schema, keyword)).map(({ value }) => value),
    );
    const more = [
      reference && resolvePointer(root, reference),
      written(schema, 'then'),
      written(schema, 'else'),
    ];
    for (const other of [...branches, ...more]) if (other) found.add(other);
  }
  return [...found].filter((schema): schema is Container => schema.kind === 'object');
}

/** Where the schema at this path is written. None where code builds it. */
function schemasAt(root: Value, path: SchemaStep[]): Container[] {
  const inner = (schema: Container, step: SchemaStep) =>
    step === null
      ? [fieldOf(schema, 'items'), fieldOf(schema, 'additionalProperties')]
      : [fieldOf(fieldOf(schema, 'properties'), step)];
  return path.reduce(
    (schemas, step) =>
      withBranches(
        schemas.flatMap((schema) => inner(schema, step)),
        root,
      ),
    withBranches([root], root),
  );
}

/** The schema and keyword in the source that became the advertised keyword. */
function keywordAmong(
  schemas: Container[],
  { keyword, value }: SchemaProblem,
): [Container, string] | undefined {
  const spellings = keyword === 'enum' ? ['enum', 'const'] : keyword ? [keyword] : [];
  const places = spellings.flatMap((name) =>
    schemas.filter(({ fields }) => fields.has(name)).map((schema): [Container, string] => [schema, name]),
  );
  const isSame = ([schema, name]: [Container, string]) =>
    isDeepStrictEqual([toJson(fieldOf(schema, name))].flat(), [value].flat());
  return (!NESTED.includes(keyword ?? '') && places.find(isSame)) || places[0];
}

function inWords(keyword: string, value: unknown): string | undefined {
  const shown = [value].flat().map((one) => JSON.stringify(one));
  const sentences: Record<string, string> = {
    enum: `One of ${shown.join(', ')}.`,
    const: `Always ${JSON.stringify(value)}.`,
    multipleOf: `A multiple of ${shown[0]}.`,
    uniqueItems: 'No item twice.',
  };
  return sentences[keyword];
}

/** The tool's own code must then check it. */
function moveIntoDescription(write: Writer, schema: Container, keyword: string): Fix | undefined {
  const [key, value] = [keyOf(schema, keyword), fieldOf(schema, keyword)];
  const sentence = inWords(keyword, toJson(value));
  const field = write.fieldWith(key);
  if (!sentence || !field || typesOf(schema).length === 0) return undefined;
  const title = `Say it in the description, and stop checking ${keyword}`;
  if (!schema.fields.has('description'))
    return fix(title, [replacement(field, `description: ${write.literal(sentence)}`)]);
  const description = fieldOf(schema, 'description');
  // A constant may describe other parameters too.
  const isOwn = description.node.type === 'StringLiteral' && write.fieldWith(description.node);
  const removal = write.removeItem(field);
  if (!isOwn || !removal) return undefined;
  const text = `${stringIn(description)!.replace(/(?<=[\p{L}\d])$/u, '.')} ${sentence}`.trim();
  return fix(title, [replacement(description.node, write.literal(text)), ...removal]);
}

function fixFor(write: Writer, schema: Container, keyword: string): Fix | undefined {
  const plainer = { oneOf: 'anyOf', exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' }[keyword];
  if (plainer) return schema.fields.has(plainer) ? undefined : write.respell(keyOf(schema, keyword), plainer);
  const choices = keyword === 'enum' ? entriesOf(fieldOf(schema, 'enum')).map(({ value }) => value) : [];
  const empty = choices.find((choice) => stringIn(choice) === '');
  if (empty && choices.length > 1) return fix('Remove the empty choice', write.removeItem(empty.node));
  return moveIntoDescription(write, schema, keyword);
}

function checkInput({ outline, report, write }: RuleContext, input: AdvertisedInput): void {
  const root = outline.schemas.input;
  for (const advertised of schemaProblems(input.schema)) {
    const steps = advertised.path.slice(input.wrapped ? 1 : 0);
    const problem = { ...advertised, path: steps.map((step) => step && input.originalName(step)) };
    const schemas = root ? schemasAt(root, problem.path) : [];
    const found = keywordAmong(schemas, problem);
    const code = 'agent-schema';
    if (found)
      report({ code, at: keyOf(...found), message: problem.message, fixes: [fixFor(write, ...found)] });
    else report({ code, at: (schemas[0] ?? root ?? outline.naming).node, message: placed(problem) });
  }
}

/** What a provider or client would refuse or cut short, judged on the tool as agents are shown it. */
export function checkClients(context: RuleContext): void {
  const { outline, workspace, report } = context;
  if (!kindOf(context.script).forAgents) return;
  const script = workspace.known(context.script);
  const input = knownInputOf(script);
  const { naming } = outline;
  const name = nameValueIn(naming, script.name);
  const limits = [
    [name, nameProblem(script.name)],
    [name, workspace.excessAt(context.script)],
    [
      fieldOf(naming, 'description'),
      descriptionProblem(input ? descriptionOf(script, input) : script.description),
    ],
  ] as const;
  for (const [{ node }, message] of limits) if (message) report({ code: 'agent-limit', at: node, message });
  if (input) checkInput(context, input);
}

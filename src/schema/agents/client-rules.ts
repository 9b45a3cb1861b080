// What each provider and client refuses or cuts short, of all that Toolcrib cannot rewrite. docs/clients.md has
// the same rules, with their sources.
import { fieldsOf, isRecord, listOf, type JsonSchema } from '../../base/json';

/** The longest name that fits beside what each client puts before it, for a server named "toolcrib". */
const LONGEST_NAME = { 'Claude Code': 49, 'Gemini CLI': 50, Cursor: 51, 'VS Code': 51 };
const LONGEST_DESCRIPTION = 2048;
const MOST_TOOLS = { Cursor: 80, OpenAI: 128, 'VS Code': 128 };
const OPENAI_STRICT = { depth: 10, properties: 5000, choices: 1000 };

const SAY_IT = 'Say it in the description, and check it in code.';
const UNKNOWN_TO_GEMINI: Record<string, string> = {
  exclusiveMinimum: 'Use minimum.',
  exclusiveMaximum: 'Use maximum.',
  multipleOf: SAY_IT,
  uniqueItems: SAY_IT,
  const: SAY_IT,
  oneOf: 'Use anyOf.',
  allOf: 'Write its parts as one schema.',
  not: SAY_IT,
  if: SAY_IT,
};
const UNKNOWN_TO_OPENAI_STRICT = ['oneOf', 'allOf', 'not', 'if'];

/** A property's name, or null for the items of a list and the values of a dictionary. */
export type SchemaStep = string | null;

export interface SchemaProblem {
  /** From the root to the schema that has it. */
  path: SchemaStep[];
  /** Absent where the schema is too large or too deep. */
  keyword?: string;
  value?: unknown;
  message: string;
}

const listed = (names: string[]) => names.join(', ').replace(/, (?!.*, )/, ' and ');
const over = (limits: Record<string, number>, size: number) =>
  Object.entries(limits).filter(([, limit]) => size > limit);

function* keywordProblems(schema: JsonSchema): Generator<[keyword: string, message: string]> {
  for (const [keyword, advice] of Object.entries(UNKNOWN_TO_GEMINI)) {
    if (!(keyword in schema)) continue;
    const also = UNKNOWN_TO_OPENAI_STRICT.includes(keyword) ? ', and so does OpenAI in strict mode' : '';
    yield [keyword, `Gemini refuses every request while a tool has "${keyword}"${also}. ${advice}`];
  }
  const lead = 'Gemini refuses every request while a tool has';
  if (Array.isArray(schema.type))
    yield ['type', `${lead} a list of types. Give each branch of the anyOf one type instead.`];
  if (listOf(schema.enum).some((choice) => typeof choice !== 'string'))
    yield [
      'enum',
      `${lead} a fixed value that is not text. Use text, or name the values in the description.`,
    ];
  else if (listOf(schema.enum).includes(''))
    yield ['enum', `${lead} "" among its choices. Leave it out, and make the parameter optional.`];
}

/** @param root a tool's input as it is advertised */
export function schemaProblems(root: JsonSchema): SchemaProblem[] {
  const problems: SchemaProblem[] = [];
  const totals = { properties: 0, choices: 0 };
  let tooDeep: SchemaStep[] | undefined;

  function visit(schema: unknown, path: SchemaStep[]): void {
    if (!isRecord(schema)) return;
    for (const [keyword, message] of keywordProblems(schema))
      problems.push({ path, keyword, value: schema[keyword], message });
    const properties = Object.entries(fieldsOf(schema.properties));
    totals.properties += properties.length;
    totals.choices += listOf(schema.enum).length;
    if (path.length >= OPENAI_STRICT.depth && (schema.properties || schema.items)) tooDeep ??= path;
    for (const [name, property] of properties) visit(property, [...path, name]);
    for (const inner of [schema.items, schema.additionalProperties]) visit(inner, [...path, null]);
    for (const branch of [schema.anyOf, schema.oneOf, schema.allOf].flat()) visit(branch, path);
  }
  visit(root, []);

  const lead = 'OpenAI in strict mode refuses parameters';
  if (tooDeep) {
    const message = `${lead} that are nested more than ${OPENAI_STRICT.depth} deep. Flatten them.`;
    problems.push({ path: tooDeep, message });
  }
  for (const part of ['properties', 'choices'] as const) {
    const message = `${lead} with more than ${OPENAI_STRICT[part]} ${part} in all, and these have ${totals[part]}. Split the tool, or check them in code.`;
    if (totals[part] > OPENAI_STRICT[part]) problems.push({ path: [], message });
  }
  return problems;
}

export function nameProblem(name: string): string | undefined {
  const exceeded = over(LONGEST_NAME, name.length);
  if (exceeded.length === 0) return undefined;
  const clients = listed(exceeded.map(([client]) => client));
  return `With the server's name before it, a name of ${name.length} characters is too long for ${clients}. Keep it to ${exceeded[0]![1]}.`;
}

export function descriptionProblem({ length }: string): string | undefined {
  if (length <= LONGEST_DESCRIPTION) return undefined;
  return `Claude Code shows the model only the first ${LONGEST_DESCRIPTION} of this description's ${length} characters. Move the rest into a manual.`;
}

/** `limit` is the highest that so many tools pass. */
export function countProblem(count: number): { limit: number; message: string } | undefined {
  const exceeded = over(MOST_TOOLS, count);
  if (exceeded.length === 0) return undefined;
  const limits = listed(exceeded.map(([client, limit]) => `${client} (${limit})`));
  const message = `The workspace has ${count} tools, which is over the limit of ${limits}. Serve fewer with \`toolcrib mcp --only\`.`;
  return { limit: exceeded.at(-1)![1], message };
}

/** All of one tool's, for where there is no source to mark. `code` is that of its finding. */
export function problemsOf(
  name: string,
  description: string,
  schema: JsonSchema,
): { code: 'agent-limit' | 'agent-schema'; message: string }[] {
  const limits = [nameProblem(name), descriptionProblem(description)].filter((text) => text !== undefined);
  const inSchema = new Set(schemaProblems(schema).map(placed));
  return [
    ...limits.map((message) => ({ code: 'agent-limit' as const, message })),
    ...[...inSchema].map((message) => ({ code: 'agent-schema' as const, message })),
  ];
}

/** Its message, after the parameter that it is about. */
export function placed({ path, message }: SchemaProblem): string {
  const text = path.map((step, at) => (step === null ? '[]' : at > 0 ? `.${step}` : step)).join('');
  return text ? `In "${text}": ${message}` : message;
}

import type { Problem } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import { pathText } from '../../../base/json-pointer';
import { MAX_PROBLEMS } from './ajv-problems';
import {
  isLibrarySchema,
  isRawShape,
  type Issue,
  type LibrarySchema,
  type RawShape,
  type Verdict,
} from './library';

/** With no problems, `value` is what the schema made of the input: defaults filled in, transforms applied. */
export interface Validated {
  value: unknown;
  problems: Problem[];
}

export type Validate = (value: unknown) => Validated | Promise<Validated>;

export async function verdictOf(schema: LibrarySchema, value: unknown): Promise<Verdict> {
  // zod's `~standard` runs an asynchronous refinement twice.
  if (!schema.safeParseAsync) return schema['~standard']!.validate(value);
  const { data, error } = await schema.safeParseAsync(value);
  return { value: data, issues: error?.issues };
}

/** As an object schema would have it: other keys are dropped, and an absent optional one stays absent. */
async function verdictOfShape(shape: RawShape, value: unknown): Promise<Verdict> {
  if (!isRecord(value)) return { issues: [{ message: 'must be an object' }] };
  const entries: [string, unknown][] = [];
  const issues: Issue[] = [];
  for (const [key, schema] of Object.entries(shape)) {
    const verdict = await verdictOf(schema, Object.hasOwn(value, key) ? value[key] : undefined);
    for (const { message, path = [] } of verdict.issues ?? []) issues.push({ message, path: [key, ...path] });
    if (verdict.value !== undefined) entries.push([key, verdict.value]);
  }
  return issues.length > 0 ? { issues } : { value: Object.fromEntries(entries) };
}

function pathOf({ path = [] }: Issue): string {
  const keys = path.map((segment) => (typeof segment === 'object' ? segment.key : segment));
  return pathText(keys.map((key) => (typeof key === 'number' ? key : String(key))));
}

function problemsOf(issues: readonly Issue[]): Problem[] {
  const byPath = new Map<string, Set<string>>();
  for (const issue of issues) {
    const path = pathOf(issue);
    if (!byPath.has(path) && byPath.size === MAX_PROBLEMS) break;
    // A problem's message follows its path. arktype starts with the path, and the others write a sentence.
    const message = issue.message.startsWith(`${path} `)
      ? issue.message.slice(path.length + 1)
      : `${path && 'is not valid: '}${issue.message}`;
    byPath.set(path, (byPath.get(path) ?? new Set<string>()).add(message));
  }
  const problems = [...byPath].map(([path, messages]) => ({ path, message: [...messages].join('; ') }));
  return problems.length > 0 ? problems : [{ path: '', message: 'The schema refused it.' }];
}

/** The library's own validation. Undefined for JSON Schema, whose validator the host compiles. */
export function validatorFor(schema: unknown): Validate | undefined {
  if (!isLibrarySchema(schema)) return undefined;
  return async (given) => {
    const { value, issues } = await (isRawShape(schema)
      ? verdictOfShape(schema, given)
      : verdictOf(schema, given));
    return issues ? { value: given, problems: problemsOf(issues) } : { value, problems: [] };
  };
}

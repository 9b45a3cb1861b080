import Ajv, { _, type ErrorObject, type Options } from 'ajv';
import Ajv2019 from 'ajv/dist/2019';
import Ajv2020 from 'ajv/dist/2020';
import standaloneCode from 'ajv/dist/standalone';
import addFormats from 'ajv-formats';
import { buildPattern } from '../base/pattern';
import { messageOf, ToolcribError } from '../base/errors';
import { fieldsOf, isRecord, type JsonSchema } from '../base/json';
import { nearest } from '../base/nearest';
import { EXCLUSIVE_BOUNDS, subschemasOf } from './subschemas';

export interface CompileOptions {
  /** Whether the validator fills in missing values from `default` before it checks them. */
  applyDefaults: boolean;
}

const OPTIONS: Options = {
  strict: false,
  strictNumbers: true,
  logger: false,
  allErrors: true,
  verbose: true,
  ownProperties: true,
  validateSchema: false,
  multipleOfPrecision: 9,
  code: {
    source: true,
    // The guest's loadValidator() supplies both of these names.
    formats: _`require("formats")`,
    regExp: Object.assign((source: string) => buildPattern(source), { code: 'require("pattern")' }),
  },
};

function compilerFor(draft: unknown, { applyDefaults }: CompileOptions): Ajv {
  const named = String(draft);
  const Compiler = named.includes('2020-12') ? Ajv2020 : named.includes('2019-09') ? Ajv2019 : Ajv;
  const compiler = new Compiler({ ...OPTIONS, code: { ...OPTIONS.code }, useDefaults: applyDefaults });
  return addFormats(compiler, { keywords: false });
}

/** Rewrites, in place, the keywords of older drafts and of OpenAPI that ajv would refuse. */
export function modernise(schema: JsonSchema): void {
  delete schema.$schema;
  delete schema.$async;
  delete schema.id;
  if (schema.type === undefined) delete schema.nullable;
  if (typeof schema.required === 'boolean') delete schema.required;
  for (const [name, property] of Object.entries(fieldsOf(schema.properties))) {
    const required = schema.required ?? [];
    if (!isRecord(property) || property.required !== true || !Array.isArray(required)) continue;
    schema.required = [...new Set([...required, name])];
  }
  for (const [flag, bound] of EXCLUSIVE_BOUNDS) {
    if (typeof schema[flag] === 'boolean') schema[flag] = schema[flag] ? schema[bound] : undefined;
  }
}

function describeFault({ instancePath, keyword, params, data, message }: ErrorObject): string {
  const place = instancePath.slice(1).replaceAll('/', '.') || 'it';
  if (keyword !== 'enum') return `${place} ${message}`;
  const allowed = params.allowedValues as string[];
  const meant =
    typeof data === 'string' && (allowed.find((name) => name.startsWith(data)) ?? nearest(data, allowed));
  const advice = meant ? ` (did you mean "${meant}"?)` : '';
  return `${place} is ${JSON.stringify(data)}, but must be one of ${allowed.join(', ')}${advice}`;
}

/** For each draft, a compiler that has only checked schemas. Its first check costs more than compiling most schemas. */
export type SchemaCheckers = Map<unknown, Ajv>;

/** Standalone CommonJS that validates against `schema`. Only a guest runs it, so a slow pattern freezes nothing. */
export function compileSchema(
  schema: JsonSchema,
  options: CompileOptions,
  checkers: SchemaCheckers = new Map(),
): string {
  try {
    const compiler = compilerFor(schema.$schema, options);
    const copy = JSON.parse(JSON.stringify(schema)) as JsonSchema;
    for (const subschema of subschemasOf(copy)) modernise(subschema);
    const checker = checkers.get(compiler.constructor) ?? compilerFor(schema.$schema, options);
    checkers.set(compiler.constructor, checker);
    if (!checker.validateSchema(copy)) throw new Error(describeFault(checker.errors![0]!));
    return standaloneCode(compiler, compiler.compile(copy));
  } catch (thrown) {
    throw new ToolcribError('INVALID_SCRIPT', `The schema is not valid JSON Schema: ${messageOf(thrown)}.`, {
      hint: 'Correct the schema in the script.',
    });
  }
}

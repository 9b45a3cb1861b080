import type { ErrorObject } from 'ajv';
import { isRecord } from '../../../base/json';
import { LIMITS } from '../../../base/limits';
import { nearest } from '../../../base/nearest';
import { counted } from '../../../base/words';
import { isSecret } from '../../../model/secrets';

const SHOWN_CHOICES = 30;

function show(value: unknown): string {
  if (Array.isArray(value)) return 'an array';
  if (isRecord(value)) return 'an object';
  if (value === undefined) return 'nothing';
  if (typeof value !== 'string') return String(value);
  const start = value.slice(0, LIMITS.quotedCharacters);
  return JSON.stringify(start === value ? value : `${start}…`);
}

function given({ data, parentSchema }: ErrorObject): string {
  return isSecret('', parentSchema) ? 'a secret value' : show(data);
}

function listOf(values: unknown[]): string {
  const shown = values.slice(0, SHOWN_CHOICES).map((value) => JSON.stringify(value));
  const more = values.length - shown.length;
  return shown.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function suggestion(word: unknown, candidates: unknown[]): string {
  const names = candidates.filter((candidate) => typeof candidate === 'string');
  const meant = typeof word === 'string' ? nearest(word, names) : undefined;
  return meant === undefined ? '' : ` (did you mean ${JSON.stringify(meant)}?)`;
}

function typeName(type: string): string {
  return type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
}

/** What a `type`, `enum` or `const` asks for, as words that follow "must be". */
export function expectationOf({ keyword, params }: ErrorObject): string | undefined {
  if (keyword === 'type') return [params.type].flat().map(typeName).join(' or ');
  if (keyword === 'const') return JSON.stringify(params.allowedValue);
  return keyword === 'enum' ? `one of ${listOf(params.allowedValues)}` : undefined;
}

/** One message for a value that meets none of these expectations. */
export function mismatchMessage(errors: ErrorObject[]): string {
  const data = errors[0]?.data;
  const expected = [...new Set(errors.map(expectationOf))].join(' or ');
  const choices = errors.flatMap(({ params }) => params.allowedValues ?? [params.allowedValue]);
  return `must be ${expected}, but got ${given(errors[0]!)}${suggestion(data, choices)}`;
}

/** Words that follow the parameter's path. */
export function messageFor(error: ErrorObject): string {
  const { keyword, params, data, parentSchema } = error;
  if (expectationOf(error)) return mismatchMessage([error]);
  const known = Object.keys(parentSchema?.properties ?? {});
  const bound = keyword.startsWith('min') ? 'at least' : 'at most';
  switch (keyword) {
    case 'required': {
      const strays = Object.keys(data as object).filter((name) => !known.includes(name));
      const stray = known.length > 0 ? nearest(params.missingProperty, strays) : undefined;
      return stray === undefined ? 'is required' : `is required (is ${show(stray)} a misspelling of it?)`;
    }
    case 'dependencies':
    case 'dependentRequired':
      return `is required when ${show(params.property)} is given`;
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const advice = suggestion(params.additionalProperty ?? params.unevaluatedProperty, known);
      return `is not a known property${advice || (known.length > 0 ? ` (known: ${listOf(known)})` : '')}`;
    }
    case 'propertyNames':
      return 'is not an allowed name';
    case 'minimum':
    case 'maximum':
      return `must be ${bound} ${params.limit}, but got ${given(error)}`;
    case 'exclusiveMinimum':
      return `must be more than ${params.limit}, but got ${given(error)}`;
    case 'exclusiveMaximum':
      return `must be less than ${params.limit}, but got ${given(error)}`;
    case 'minLength':
    case 'maxLength':
      return `must have ${bound} ${counted(params.limit, 'character')}`;
    case 'minItems':
    case 'maxItems':
      return `must have ${bound} ${counted(params.limit, 'item')}, but has ${(data as unknown[]).length}`;
    case 'uniqueItems':
      return `must not repeat an item, but [${Math.min(params.i, params.j)}] and [${Math.max(params.i, params.j)}] are equal`;
    case 'pattern':
      return `must match /${params.pattern}/, but got ${given(error)}`;
    case 'format':
      return `must be a valid ${params.format}, but got ${given(error)}`;
    case 'oneOf':
      return 'fits more than one of its alternatives, but must fit exactly one';
    case 'not':
    case 'false schema':
      return 'is not allowed';
    default:
      return error.message?.replace('NOT', 'not') ?? 'is not valid';
  }
}

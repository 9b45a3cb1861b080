import { ToolcribError, type Problem } from '../base/errors';
import { isRecord, type JsonSchema } from '../base/json';
import { nearest } from '../base/nearest';

export type Arguments = Record<string, unknown>;

/** One parameter of a built-in tool. */
export interface Parameter {
  type: 'string' | 'number' | 'integer' | 'boolean' | 'array';
  description: string;
  items?: JsonSchema;
  optional?: boolean;
  /** It holds a path, or a list of them. */
  isPath?: boolean;
}

export type Parameters = Record<string, Parameter>;

export const text = (description: string): Parameter => ({ type: 'string', description });
export const number = (description: string): Parameter => ({ type: 'number', description });
export const flag = (description: string): Parameter => ({ type: 'boolean', description });
export const texts = (description: string): Parameter => ({
  type: 'array',
  items: { type: 'string' },
  description,
});
export const optional = (parameter: Parameter): Parameter => ({ ...parameter, optional: true });
export const asPath = (parameter: Parameter): Parameter => ({ ...parameter, isPath: true });

export function schemaOf(parameters: Parameters): JsonSchema {
  const entries = Object.entries(parameters);
  const properties = entries.map(([name, { optional, isPath, ...schema }]) => [name, schema]);
  const required = entries.filter(([, parameter]) => !parameter.optional).map(([name]) => name);
  return { type: 'object', properties: Object.fromEntries(properties), required };
}

export function invalidParameter(path: string, message: string): ToolcribError {
  return new ToolcribError('INVALID_PARAMS', `${path} ${message}.`, { problems: [{ path, message }] });
}

function fits(value: unknown, { type, items }: Pick<JsonSchema, string>): boolean {
  if (type === 'array') return Array.isArray(value) && value.every((item) => fits(item, items as JsonSchema));
  if (type === 'integer') return Number.isInteger(value);
  return type === 'object' ? isRecord(value) : typeof value === type;
}

function problemsWith(given: Arguments, parameters: Parameters): Problem[] {
  const names = Object.keys(parameters);
  const unknown = Object.keys(given)
    .filter((name) => !names.includes(name))
    .map((name) => {
      const near = nearest(name, names);
      return { path: name, message: `is not a parameter${near ? `; did you mean ${near}?` : ''}` };
    });
  const wrong = Object.entries(parameters).flatMap(([name, parameter]) => {
    if (given[name] === undefined) return parameter.optional ? [] : [{ path: name, message: 'is required' }];
    const type = parameter.items ? `array of ${String(parameter.items.type)}` : parameter.type;
    return fits(given[name], { ...parameter }) ? [] : [{ path: name, message: `must be of type ${type}` }];
  });
  return [...wrong, ...unknown];
}

export function checkIsObject(tool: string, args: unknown): asserts args is Arguments {
  if (!isRecord(args))
    throw new ToolcribError('INVALID_PARAMS', `The arguments of ${tool} must be an object.`);
}

/** The arguments without the unset options, which AgentScope's client sends as "" or null. Throws INVALID_PARAMS. */
export function checkArguments(tool: string, args: unknown, parameters: Parameters): Arguments {
  checkIsObject(tool, args);
  const isUnset = (name: string, value: unknown) =>
    value == null || (value === '' && parameters[name]?.optional);
  const given = Object.fromEntries(Object.entries(args).filter(([name, value]) => !isUnset(name, value)));
  const problems = problemsWith(given, parameters);
  if (problems.length === 0) return given;
  const list = problems.map(({ path, message }) => `${path} ${message}`).join('; ');
  throw new ToolcribError('INVALID_PARAMS', `${tool}: ${list}`, { problems });
}

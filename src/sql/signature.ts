import { ToolcribError } from '../base/errors';
import { isRecord } from '../base/json';
import { kindOf } from '../kinds';
import { arityFault, type Arity } from '../protocol/sql-guest';
import type { Script } from '../model/script';

/** An aggregate's arguments go to its `step`, which takes any number. */
export function arityOf({ entry, aggregate }: Script): Arity {
  if (!entry || aggregate) return { least: 0 };
  const { parameters } = entry;
  const least = parameters.findLastIndex(({ optional, rest }) => !optional && !rest) + 1;
  return parameters.some(({ rest }) => rest) ? { least } : { least, most: parameters.length };
}

/** As in `a`, `b?` and `...rest`. */
export function parameterNames({ entry, aggregate }: Script): string[] {
  if (aggregate) return ['...values'];
  return (entry?.parameters ?? []).map(({ name, optional, rest }) =>
    rest ? `...${name}` : optional ? `${name}?` : name,
  );
}

/** The parameters of a run, checked as the arguments of a UDF. */
export function udfArguments(script: Script, params: unknown): unknown[] {
  const isNone = params === undefined || (isRecord(params) && Object.keys(params).length === 0);
  const args: unknown = isNone ? [] : params;
  const hint = `Pass a JSON array: [${parameterNames(script).join(', ')}].`;
  if (!Array.isArray(args)) {
    const message = `${script.name} is ${kindOf(script).noun}, which takes a list of arguments.`;
    throw new ToolcribError('INVALID_PARAMS', message, { hint });
  }
  const fault = arityFault(script.name, arityOf(script), args.length);
  if (fault) throw new ToolcribError('INVALID_PARAMS', fault, { hint });
  return args;
}

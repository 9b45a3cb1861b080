import { ToolcribError } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import type { LoadedScript } from '../loader/loader';
import type { ScriptAdapter } from './adapter';

export type ScriptFunction = (...args: unknown[]) => unknown;

/** The function that `funcName` names: exported, or failing that declared in the file. */
export function functionOf({ exports, local }: LoadedScript, name: string): ScriptFunction {
  const exported = isRecord(exports) ? exports : {};
  const byDefault =
    (exported.default as { name?: string } | undefined)?.name === name ? exported.default : undefined;
  const found = (Object.hasOwn(exported, name) ? exported[name] : undefined) ?? local ?? byDefault;
  if (typeof found === 'function') return found as ScriptFunction;
  throw new ToolcribError('INVALID_SCRIPT', `funcName is "${name}", but the script has no such function.`, {
    hint: `Export a function named ${name}, or correct funcName.`,
  });
}

export function eidos(loaded: LoadedScript): ScriptAdapter {
  const meta = isRecord(loaded.exports) ? loaded.exports.meta : undefined;
  let entry: ScriptFunction;
  let argumentNames: string[] | undefined;
  return {
    describe: async () => ({ metadata: meta }),
    prepare(request) {
      entry = functionOf(loaded, request.functionName ?? '');
      argumentNames = request.argumentNames;
    },
    argumentsFor: (params, context) =>
      argumentNames?.map((name) => (isRecord(params) ? params[name] : undefined)) ?? [params, context],
    apply: (args) => entry(...args),
  };
}

import { unpack } from '../../../protocol/eidos';
import { ToolcribError } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import type { OpenRequest } from '../../../protocol/script-guest';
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

/** `env` is not enumerable, so that an action which logs or returns its context shows no secret. */
function actionArguments([row, context]: unknown[], env: OpenRequest['variables']): unknown[] {
  return [unpack(row), Object.defineProperty(context, 'env', { value: { ...env } })];
}

export function eidosAdapter(loaded: LoadedScript, { kind, variables }: OpenRequest): ScriptAdapter {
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
    apply: (args) => entry(...(kind === 'action' ? actionArguments(args, variables) : args)),
  };
}

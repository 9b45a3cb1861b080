import { ToolcribError } from '../../../base/errors';
import { fieldsOf, isRecord } from '../../../base/json';
import type { LoadedScript } from '../loader/loader';
import { toJsonSchema } from '../schemas';
import { createApi } from '../script/api';
import type { GuestFormat } from './adapter';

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

/** `meta` with JSON Schema in place of each library's schema. */
function metaAsJson(meta: unknown): unknown {
  if (!isRecord(meta)) return meta;
  const sections = Object.entries(meta).map(([key, section]) => {
    if (key === 'environment') return [key, toJsonSchema(section, 'meta.environment')];
    if (!isRecord(section)) return [key, section];
    const schemas = ['inputJSONSchema', 'outputJSONSchema']
      .filter((name) => name in section)
      .map((name) => [name, toJsonSchema(section[name], `meta.${key}.${name}`)]);
    return [key, { ...section, ...Object.fromEntries(schemas) }];
  });
  return Object.fromEntries(sections);
}

export const eidos: GuestFormat = (loaded, openRequest, { host, loadModule }) => {
  const api = createApi(host, openRequest, loadModule);
  const meta = isRecord(loaded.exports) ? loaded.exports.meta : undefined;
  let entry: ScriptFunction;
  let argumentNames: string[] | undefined;
  return {
    // Dependencies are asked for before any package is there, so no schema can be converted yet.
    describe: async (part) =>
      part === 'dependencies'
        ? { dependencies: fieldsOf(meta).dependencies ?? null }
        : { metadata: metaAsJson(meta) },
    schemas() {
      const section = fieldsOf(fieldsOf(meta)[String(fieldsOf(meta).type)]);
      return { input: section.inputJSONSchema, output: section.outputJSONSchema };
    },
    prepare(request) {
      entry = functionOf(loaded, request.functionName ?? '');
      argumentNames = request.argumentNames;
    },
    argumentsFor: (params, context) =>
      argumentNames?.map((name) => (isRecord(params) ? params[name] : undefined)) ?? [
        params,
        Object.assign(context, api, { api }),
      ],
    apply: (args) => entry(...args),
  };
};

// A bundle of its own, which a guest loads only for a library that cannot write JSON Schema itself.
import { toJsonSchema } from '@valibot/to-json-schema';
import { ignoreOverride, zodToJsonSchema } from 'zod-to-json-schema';
import { globalRegistry, toJSONSchema, type $ZodType } from 'zod/v4/core';
import { ZOD4_OPTIONS } from './zod4-options';

const NOT_JSON_IN_ZOD3 = ['ZodFunction', 'ZodSymbol', 'ZodMap', 'ZodSet', 'ZodNaN'];

export function zod3(schema: unknown): unknown {
  return zodToJsonSchema(schema as never, {
    pipeStrategy: 'input',
    // Unknown keys are dropped, not refused.
    removeAdditionalStrategy: 'strict',
    allowedAdditionalProperties: undefined,
    $refStrategy: 'none',
    override(definition, { currentPath }, seen) {
      const { typeName } = definition as { typeName: string };
      if (NOT_JSON_IN_ZOD3.includes(typeName))
        throw new Error(`z.${typeName.slice(3).toLowerCase()}() has no form in JSON`);
      const isRecursive =
        seen &&
        seen.path.length < currentPath.length &&
        seen.path.every((key, at) => key === currentPath[at]);
      return isRecursive ? { $ref: seen.path.join('/') } : ignoreOverride;
    },
  });
}

export function zod4(schema: unknown): unknown {
  // An early zod 4 keeps descriptions in a registry of its own, which only the schemas can reach.
  const get = (part: $ZodType & { meta?(): unknown }) => part.meta?.() ?? globalRegistry.get(part);
  const metadata = { get } as never;
  return toJSONSchema(schema as $ZodType, { ...ZOD4_OPTIONS, io: 'input', target: 'draft-07', metadata });
}

export function valibot(schema: unknown): unknown {
  return toJsonSchema(schema as never, {
    typeMode: 'input',
    // A check that JSON Schema cannot express is still made by valibot. Only a type without a form is an error.
    overrideAction: ({ jsonSchema, errors }) => (errors ? jsonSchema : undefined),
  });
}

import type { JsonSchema } from '../../../base/json';

interface Visit {
  zodSchema: { _zod: { def: { type: string; coerce?: boolean } } };
  jsonSchema: object;
}

const NOT_JSON = ['bigint', 'custom', 'date', 'function', 'map', 'nan', 'set', 'symbol'];
const COERCED: Record<string, JsonSchema> = {
  date: { type: 'string', format: 'date-time' },
  bigint: { type: ['integer', 'string'] },
};

/** zod refuses `z.coerce.date()` and the like too, though JSON can satisfy them. So the refusing is done here. */
export const ZOD4_OPTIONS = {
  unrepresentable: 'any',
  override({ zodSchema, jsonSchema }: Visit): void {
    const { type, coerce } = zodSchema._zod.def;
    if (type === 'undefined' || type === 'void') Object.assign(jsonSchema, { not: {} });
    if (!NOT_JSON.includes(type) || 'type' in jsonSchema || '$ref' in jsonSchema) return;
    if (!coerce) throw new Error(`z.${type}() has no form in JSON`);
    Object.assign(jsonSchema, COERCED[type]);
  },
} as const;

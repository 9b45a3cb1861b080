import { isRecord } from '../../../base/json';

export interface Issue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[];
}

export interface Verdict {
  value?: unknown;
  issues?: readonly Issue[];
}

/** The parts of a library's schema that are used here. See https://standardschema.dev. */
export interface LibrarySchema {
  '~standard'?: {
    vendor: string;
    validate(value: unknown): Verdict | Promise<Verdict>;
    jsonSchema?: { input(options: { target: string; libraryOptions?: object }): unknown };
  };
  /** zod 4. */
  _zod?: { optin?: string };
  /** zod 3, which is a Standard Schema only from 3.24. */
  _def?: { typeName?: string };
  safeParseAsync?(value: unknown): Promise<{ data?: unknown; error?: { issues: Issue[] } }>;
  isOptional?(): boolean;
}

/** `{ name: z.string() }`: the fields of an object, without the object around them. */
export type RawShape = Record<string, LibrarySchema>;

export function isStandardSchema(value: unknown): value is LibrarySchema {
  if (typeof value !== 'function' && !isRecord(value)) return false;
  const schema = value as LibrarySchema;
  if (schema._zod || schema._def) return !!schema['~standard'] || typeof schema.safeParseAsync === 'function';
  // What z.toJSONSchema() returns has a hidden `~standard`, but is JSON Schema that its author may have changed.
  const standard = schema['~standard'];
  return typeof standard?.validate === 'function' && standard.vendor !== 'zod';
}

export function isRawShape(value: unknown): value is RawShape {
  const fields = isRecord(value) && !isStandardSchema(value) ? Object.values(value) : [];
  return fields.length > 0 && fields.every(isStandardSchema);
}

/** Whether it comes from a library, which then validates for it. Anything else is taken for JSON Schema. */
export function isLibrarySchema(value: unknown): value is LibrarySchema | RawShape {
  return isStandardSchema(value) || isRawShape(value);
}

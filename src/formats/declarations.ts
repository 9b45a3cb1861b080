import { isBuiltin } from 'node:module';
import type { Node } from '@babel/types';
import { ToolcribError } from '../base/errors';
import { fieldsOf, isRecord, type JsonSchema } from '../base/json';
import { DEFAULT_KIND } from '../kinds';
import type { Grants } from '../model/grants';
import { stemOf, type Script, type ToolAnnotations } from '../model/script';

export const DEPENDENCY_FORMS = 'Write them as { "lodash": "^4.17.21" } or as ["lodash@^4.17.21"].';

/** Marks a script as unable to run. The first reason stands. */
export function refuse(script: Script, message: string, hint?: string, node?: Node): void {
  const { line, column } = node?.loc?.start ?? { line: script.line, column: 0 };
  const location = { file: script.file, line, column: column + 1 };
  script.error ??= new ToolcribError('INVALID_SCRIPT', message, { hint, location }).toJSON();
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() ? value : undefined;
}

/** Splits `name@range`, where the range may be missing and the name may have a scope. */
export function splitDependency(declared: string): [name: string, range: string] {
  const at = declared.indexOf('@', 1);
  return at < 0 ? [declared, 'latest'] : [declared.slice(0, at), declared.slice(at + 1) || 'latest'];
}

export function isBuiltinDependency(name: string): boolean {
  return name.startsWith('node:') || isBuiltin(name);
}

export function setDependencies(script: Script, declared: unknown, node?: Node): void {
  const entries: [string, unknown][] = Array.isArray(declared)
    ? declared.map((item) => (typeof item === 'string' ? splitDependency(item.trim()) : ['', undefined]))
    : Object.entries(fieldsOf(declared));
  const packages = entries.filter(([name]) => !isBuiltinDependency(name));
  const wellFormed = packages.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  script.dependencies = Object.fromEntries(wellFormed);
  if (wellFormed.length < packages.length || (declared != null && typeof declared !== 'object')) {
    const message = 'Each dependency must be a package name with a version range, both as text.';
    refuse(script, message, DEPENDENCY_FORMS, node);
  }
}

type SchemaField = 'inputSchema' | 'outputSchema' | 'environmentSchema';

export function setSchema(script: Script, field: SchemaField, schema: unknown, node?: Node): void {
  if (isRecord(schema)) script[field] = schema as JsonSchema;
  else if (schema != null)
    refuse(script, `The ${field.replace('Schema', '')} schema must be an object.`, undefined, node);
}

export function setPermissions(script: Script, declared: unknown): void {
  if (!isRecord(declared)) return;
  const permissions: Partial<Grants> = declared.run === true ? { run: true } : {};
  for (const key of ['read', 'write', 'net', 'build'] as const) {
    const targets = [declared[key]].flat().filter((target): target is string => !!textOf(target));
    if (targets.length > 0) permissions[key] = targets;
  }
  if (Object.keys(permissions).length > 0) script.permissions = permissions;
}

export const ANNOTATION_FIELDS = {
  title: 'string',
  readOnlyHint: 'boolean',
  destructiveHint: 'boolean',
  idempotentHint: 'boolean',
  openWorldHint: 'boolean',
} as const satisfies Record<keyof ToolAnnotations, string>;

/** Keeps only what MCP defines, since clients refuse the whole list over one field of the wrong type. */
export function setAnnotations(script: Script, declared: unknown): void {
  if (!isRecord(declared)) return;
  const known = Object.entries(ANNOTATION_FIELDS).filter(([name, type]) => typeof declared[name] === type);
  if (known.length > 0)
    script.annotations = Object.fromEntries(known.map(([name]) => [name, declared[name]]));
}

/** A script of which nothing is known but its file. */
export function blankScript(file: string, format: string, line = 1, kind = DEFAULT_KIND): Script {
  return {
    file,
    name: stemOf(file),
    kind: kind.name,
    format,
    description: '',
    line,
    dependencies: {},
    computed: [],
  };
}

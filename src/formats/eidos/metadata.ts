import type { Node } from '@babel/types';
import { isRecord } from '../../base/json';
import { nearest } from '../../base/nearest';
import { kindOf, kindOfType, KINDS } from '../../kinds';
import { sectionProblems } from '../../kinds/section';
import type { EntryFunction, ReportedMetadata, Script } from '../../model/script';
import { refuse, setAnnotations, setDependencies, setPermissions, setSchema, textOf } from '../declarations';

export const META_TYPES = KINDS.flatMap(({ types }) => types);

/** Legal in Eidos, but not run here. */
export const UNSUPPORTED_TYPES = ['docAction', 'fileAction', 'relayHandler'].filter(
  (type) => !kindOfType(type),
);

/** Such as `"tool", "action" or "udf"`. */
export const TYPE_CHOICES = KINDS.map(({ types }) => `"${types[0]}"`)
  .join(', ')
  .replace(/, (?=[^,]*$)/, ' or ');

/** The names that a type's section may have, its own first: an action's has two spellings. */
export function sectionNamesOf(type: string): string[] {
  return [...new Set([type, ...(kindOfType(type)?.types ?? [])])];
}

export function refuseType(script: Script, type: unknown, node?: Node): void {
  const meant = typeof type === 'string' ? nearest(type, META_TYPES) : undefined;
  const message =
    type === undefined
      ? 'meta has no type.'
      : `meta.type is ${JSON.stringify(type)}, which is no kind of script.`;
  refuse(script, message, meant ? `Did you mean "${meant}"?` : `Set it to ${TYPE_CHOICES}.`, node);
}

/** Takes the fields that are present: static reading leaves out the computed ones. */
export function setMeta(
  script: Script,
  meta: Record<string, unknown>,
  section: Record<string, unknown>,
  nodeOf?: (field: string) => Node,
): void {
  const kind = kindOf(script);
  const problems = sectionProblems(kind, section);
  for (const { field, message, hint } of problems) refuse(script, message, hint, nodeOf?.(field));
  if (kind.inputSchema) script.inputSchema = kind.inputSchema;
  for (const [name, { property, strict }] of Object.entries(kind.fields)) {
    if (strict || property === 'aggregate') {
      const isGood = strict ? !problems.some(({ field }) => field === name) : section[name] === true;
      if (isGood && section[name]) Object.assign(script, { [property!]: section[name] });
    } else if (property === 'deterministic') script[property] = section[name] === true;
    else if (property === 'name' || property === 'description')
      script[property] = textOf(section[name]) ?? script[property];
    else if (property === 'annotations') setAnnotations(script, section[name]);
    else if (property === 'title' || property === 'table')
      Object.assign(script, textOf(section[name]) && { [property]: section[name] });
    else if (property === 'inputSchema' || property === 'outputSchema')
      setSchema(script, property, section[name]);
  }
  setSchema(script, 'environmentSchema', meta.environment);
  setDependencies(script, meta.dependencies);
  setPermissions(script, meta.permissions);
}

export function setEntry(script: Script, funcName: unknown, functions: EntryFunction[], node?: Node): void {
  if (typeof funcName !== 'string') {
    const hint = 'Set it to the name of the function to call.';
    return refuse(script, 'meta.funcName is missing or is not text.', hint, node);
  }
  const names = functions.map(({ name }) => name);
  const entry = functions[names.indexOf(funcName)];
  if (!entry) {
    const meant = nearest(funcName, names);
    const hint = meant ? `Did you mean "${meant}"?` : 'Add that function, or correct funcName.';
    return refuse(script, `meta.funcName is "${funcName}", but the script has no such function.`, hint, node);
  }
  const properties = kindOf(script).input === 'object' && script.inputSchema?.properties;
  const namesProperties =
    isRecord(properties) && entry.parameters.every(({ name }) => Object.hasOwn(properties, name));
  script.entry = { ...entry, bindByName: !!entry.bindable && namesProperties };
}

export function withEidosReport(script: Script, reported: ReportedMetadata): Script {
  const { metadata: meta } = reported;
  if (!isRecord(meta) || script.computed.length === 0) {
    if (!('dependencies' in reported) || !script.computed.includes('dependencies')) return script;
    const filled = { ...script, computed: script.computed.filter((part) => part !== 'dependencies') };
    setDependencies(filled, reported.dependencies);
    return filled;
  }
  const { entry, entryCandidates, ...rest } = script;
  const type = String(meta.type);
  const filled: Script = { ...rest, kind: kindOfType(type)?.name ?? script.kind, computed: [] };
  if (!kindOfType(type)) refuseType(filled, meta.type);
  const sections = sectionNamesOf(type).map((name) => meta[name]);
  const absent = Object.fromEntries(Object.keys(kindOf(filled).fields).map((name) => [name, undefined]));
  setMeta(filled, meta, { ...absent, ...sections.find(isRecord) });
  setEntry(filled, meta.funcName, entryCandidates ?? (entry ? [entry] : []));
  return filled;
}

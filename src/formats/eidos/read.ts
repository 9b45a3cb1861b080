import { kindOf, kindOfType } from '../../kinds';
import type { Script } from '../../model/script';
import type { Evaluator } from '../../syntax/evaluator';
import { isCall, unwrap } from '../../syntax/nodes';
import type { Binding } from '../../syntax/syntax-index';
import {
  computed,
  fieldOf,
  isContainer,
  isUndefined,
  pick,
  stringIn,
  toJson,
  UNKNOWN,
  written,
  type Container,
  type Value,
} from '../../syntax/value';
import { blankScript, refuse, textOf } from '../declarations';
import { META_TYPES, refuseType, sectionNamesOf, setEntry, setMeta, UNSUPPORTED_TYPES } from './metadata';
import { aliasesIn, describeFunction, type NamedFunction } from './signature';

/** The fields of `meta` that every kind has. */
export const GENERAL_FIELDS = ['type', 'funcName', 'permissions', 'environment', 'dependencies'];
const ALL_TYPES = [...META_TYPES, ...UNSUPPORTED_TYPES];

export interface EidosSyntax {
  evaluator: Evaluator;
  meta: Container;
  metaExported: boolean;
  /** `meta.type` as written; where that is computed, the name of the section that is there. */
  type?: string;
  /** One of Eidos's later types, or a UI block. */
  unsupported: boolean;
  section?: Value;
  /** Everything at the top level that is or may be a function. */
  functions: NamedFunction[];
  /** The one that `funcName` names. */
  entry?: NamedFunction;
}

export function functionsOf(evaluator: Evaluator, exported: Value): NamedFunction[] {
  const found = new Map<string, NamedFunction>();
  const exports = isContainer(exported) ? [...exported.fields] : [];
  const add = (name: string, id: NamedFunction['id'], value: Value) => {
    if (value.kind !== 'function' && value.kind !== 'computed') return;
    const node = value.kind === 'function' ? value.node : undefined;
    found.set(name, {
      name,
      id,
      node,
      exported: exports.some(([, field]) => field.value.node === value.node),
    });
  };
  for (const [name, binding] of evaluator.index.topLevel()) add(name, binding.id, evaluator.valueOf(binding));
  for (const [name, field] of exports) add(name, field.key, field.value);
  return [...found.values()];
}

/** The object in a `meta` that is wrapped in a call or reassigned: it marks a script, but none of it is certain. */
function literalBehind(evaluator: Evaluator, { declaration }: Binding): Value | undefined {
  const init = declaration.type === 'VariableDeclarator' && declaration.init && unwrap(declaration.init);
  const literal = init && (isCall(init) ? init.arguments[0] : init);
  if (!literal) return undefined;
  const value = evaluator.evaluate(literal);
  evaluator.mutations.escape(value);
  return value;
}

export function syntaxOf(evaluator: Evaluator, exported: Value): EidosSyntax | undefined {
  const exportedMeta = isContainer(exported) ? exported.fields.get('meta')?.value : undefined;
  const binding = evaluator.index.topLevel().get('meta');
  const found = exportedMeta ?? (binding && evaluator.valueOf(binding));
  const meta = binding && found?.kind === 'computed' ? literalBehind(evaluator, binding) : found;
  if (meta?.kind !== 'object') return undefined;
  const typeValue = meta.fields.get('type')?.value;
  const isTypeComputed = typeValue ? typeValue.kind === 'computed' : meta.open;
  const type = isTypeComputed
    ? ALL_TYPES.find((name) => meta.fields.has(name))
    : textOf(typeValue && toJson(typeValue));
  const sectionName = type && sectionNamesOf(type).find((name) => meta.fields.has(name));
  const isKnownType = !!type && !isTypeComputed && ALL_TYPES.includes(type);
  const isBlock = meta.fields.has('componentName');
  if (!meta.fields.has('funcName') && !(sectionName && (isKnownType || isBlock))) return undefined;
  const functions = functionsOf(evaluator, exported);
  return {
    evaluator,
    meta,
    metaExported: !!exportedMeta || !isContainer(exported),
    type,
    unsupported: UNSUPPORTED_TYPES.includes(type ?? '') || (isBlock && !isKnownType),
    section: sectionName ? fieldOf(meta, sectionName) : undefined,
    functions,
    entry: functions.find(({ name }) => name === stringIn(written(meta, 'funcName'))),
  };
}

function checkShape(script: Script, { meta, metaExported, type, section }: EidosSyntax): void {
  const typeValue = fieldOf(meta, 'type');
  if (!metaExported) refuse(script, 'meta is not exported.', 'Write `export const meta`.', meta.node);
  if (typeValue.kind === 'computed') return;
  if (!kindOfType(type)) return refuseType(script, toJson(typeValue), typeValue.node);
  const hint = `Write ${type}: { name: "…" } in meta.`;
  if (section ? section.kind !== 'object' && section.kind !== 'computed' : !meta.open) {
    return refuse(script, `meta has no ${type} section.`, hint, meta.node);
  }
  const name = section && fieldOf(section, 'name');
  if (name && name.kind !== 'computed' && !textOf(toJson(name))) {
    const fault = isUndefined(name) ? 'missing' : 'empty or is not text';
    refuse(script, `meta.${type}.name is ${fault}.`, hint, name.node);
  }
}

/** The fields of its section that a Script holds. It does not matter if another one is computed. */
export function storedFieldsOf(script: Script): string[] {
  return Object.entries(kindOf(script).fields).flatMap(([name, { property }]) => (property ? name : []));
}

export function scriptOf(file: string, text: string, syntax: EidosSyntax): Script {
  const { evaluator, meta, type, section = computed(meta.node) } = syntax;
  const script = blankScript(file, 'eidos', meta.node.loc?.start.line, kindOfType(type));
  checkShape(script, syntax);

  const general = pick(meta, GENERAL_FIELDS);
  const fields = storedFieldsOf(script);
  const isSchema = (name: string) => kindOf(script).fields[name]?.type === 'schema';
  const stored = pick(section, fields);
  setMeta(script, general.known, stored.known, (name) => fieldOf(section, name).node);

  const aliases = aliasesIn(evaluator.index.program);
  const functions = syntax.functions.map((found) => describeFunction(found, text, aliases));
  const funcName = fieldOf(meta, 'funcName');
  if (toJson(funcName) === UNKNOWN) script.entryCandidates = functions;
  else setEntry(script, toJson(funcName), functions, funcName.node);

  // A guest reports `meta` as a whole, so whatever else is computed, 'metadata' is.
  if (!script.error && !(general.complete && stored.complete)) {
    script.computed.push('metadata');
    const schemas = pick(section, fields.filter(isSchema));
    if (!schemas.complete || !('environment' in general.known)) script.computed.push('schema');
    if (!('dependencies' in general.known)) script.computed.push('dependencies');
  }
  return script;
}

import { blankScript } from '../recognise';
import type { Script } from '../../model/script';
import type { Evaluator } from '../../syntax/evaluator';
import { isCall, unwrap } from '../../syntax/nodes';
import type { Binding } from '../../syntax/syntax-index';
import { computed, fieldOf, isContainer, isUndefined, pick, toJson, UNKNOWN } from '../../syntax/value';
import type { Container, Value } from '../../syntax/value';
import { refuse, textOf } from '../declarations';
import { KIND_OF_TYPE, LATER_TYPES, refuseType, sectionNamesOf, setEntry, setMeta } from './metadata';
import { aliasesIn, describeFunction, type NamedFunction } from './signature';

export interface EidosOutline {
  format: 'eidos';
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
}

function functionsOf(evaluator: Evaluator, exported: Value): NamedFunction[] {
  const found = new Map<string, NamedFunction>();
  const exports = isContainer(exported) ? [...exported.fields] : [];
  const add = (name: string, id: NamedFunction['id'], value: Value) => {
    if (value.kind !== 'function' && value.kind !== 'computed') return;
    const isExported = exports.some(([, field]) => field.value.node === value.node);
    found.set(name, {
      name,
      id,
      node: value.kind === 'function' ? value.node : undefined,
      exported: isExported,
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

export function outlineEidos(evaluator: Evaluator, exported: Value): EidosOutline | undefined {
  const exportedMeta = isContainer(exported) ? exported.fields.get('meta')?.value : undefined;
  const binding = evaluator.index.topLevel().get('meta');
  const found = exportedMeta ?? (binding && evaluator.valueOf(binding));
  const meta = binding && found?.kind === 'computed' ? literalBehind(evaluator, binding) : found;
  if (meta?.kind !== 'object') return undefined;
  const written = meta.fields.get('type')?.value;
  const isTypeComputed = written ? written.kind === 'computed' : meta.open;
  const type = isTypeComputed
    ? [...KIND_OF_TYPE.keys(), ...LATER_TYPES].find((name) => meta.fields.has(name))
    : textOf(written && toJson(written));
  const sectionName = type && sectionNamesOf(type).find((name) => meta.fields.has(name));
  const isKnownType = !!type && !isTypeComputed && (KIND_OF_TYPE.has(type) || LATER_TYPES.has(type));
  const isBlock = meta.fields.has('componentName');
  if (!meta.fields.has('funcName') && !(sectionName && (isKnownType || isBlock))) return undefined;
  return {
    format: 'eidos',
    evaluator,
    meta,
    metaExported: !!exportedMeta || !isContainer(exported),
    type,
    unsupported: LATER_TYPES.has(type ?? '') || (isBlock && !isKnownType),
    section: sectionName ? fieldOf(meta, sectionName) : undefined,
    functions: functionsOf(evaluator, exported),
  };
}

function checkShape(script: Script, { meta, metaExported, type, section }: EidosOutline): void {
  const typeValue = fieldOf(meta, 'type');
  if (!metaExported) refuse(script, 'meta is not exported.', 'Write `export const meta`.', meta.node);
  if (typeValue.kind === 'computed') return;
  if (!KIND_OF_TYPE.has(type ?? '')) return refuseType(script, toJson(typeValue), typeValue.node);
  const hint = `Write ${type}: { name: "…" } in meta.`;
  if (section ? section.kind !== 'object' && section.kind !== 'computed' : !meta.open) {
    return refuse(script, `meta has no ${type} section.`, hint, meta.node);
  }
  const name = section && fieldOf(section, 'name');
  if (name && name.kind !== 'computed' && !textOf(toJson(name))) {
    refuse(
      script,
      `meta.${type}.name is ${isUndefined(name) ? 'missing' : 'empty or is not text'}.`,
      hint,
      name.node,
    );
  }
}

export function readEidos(file: string, text: string, outline: EidosOutline): Script | undefined {
  const { evaluator, meta, type, unsupported, section = computed(meta.node) } = outline;
  if (unsupported) return undefined;
  const script = blankScript(file, 'eidos', meta.node.loc?.start.line);
  script.kind = KIND_OF_TYPE.get(type ?? '') ?? 'tool';
  checkShape(script, outline);

  const general = pick(meta, ['type', 'funcName', 'permissions']);
  const naming = pick(section, ['name', 'description', 'deterministic']);
  const schemas = pick(section, ['inputJSONSchema', 'outputJSONSchema']);
  const environment = pick(meta, ['environment']);
  const packages = pick(meta, ['dependencies']);
  setMeta(
    script,
    { ...general.known, ...environment.known, ...packages.known },
    { ...naming.known, ...schemas.known },
  );

  const aliases = aliasesIn(evaluator.index.program);
  const functions = outline.functions.map((found) => describeFunction(found, text, aliases));
  const funcName = fieldOf(meta, 'funcName');
  if (toJson(funcName) === UNKNOWN) script.entryCandidates = functions;
  else setEntry(script, toJson(funcName), functions, funcName.node);

  // A guest reports `meta` as a whole, so whatever else is computed, 'metadata' is.
  if (!script.error && ![general, naming, schemas, environment, packages].every(({ complete }) => complete)) {
    script.computed.push('metadata');
    if (!schemas.complete || !environment.complete) script.computed.push('schema');
    if (!packages.complete) script.computed.push('dependencies');
  }
  return script;
}

import type * as t from '@babel/types';
import { checkDescription, checkFieldType } from '../../authoring/field-rules';
import type { Edit, Fix } from '../../authoring/findings';
import { schemaFromCode } from '../../authoring/parameter-reads';
import type { Fault, RuleContext } from '../../authoring/rule-context';
import { didYouMean, misspelt } from '../../authoring/spelling';
import { isVariableName } from '../../authoring/style';
import { fix, insertion, replacement } from '../../authoring/writer';
import { nearest } from '../../base/nearest';
import { DEFAULT_KIND, kindOf, kindOfType, type SectionField } from '../../kinds';
import { sectionProblems } from '../../kinds/section';
import { stemOf } from '../../model/script';
import { parametersOf } from '../../syntax/nodes';
import { fieldOf, isUndefined, keyOf, pick, stringIn, type Container } from '../../syntax/value';
import { META_TYPES, sectionNamesOf, TYPE_CHOICES } from './metadata';
import type { EidosSyntax } from './read';
import type { NamedFunction } from './signature';

/** Reports a field that `owner` lacks, at `holder` or else at a key that looks like a typo for it. A fix adds `value`. */
type ReportMissing = (name: string, message: string, value: unknown, severity?: Fault['severity']) => void;

function missingIn({ report, write }: RuleContext, owner: Container, holder: t.Node): ReportMissing {
  return (name, message, value, severity) => {
    const typo = [...owner.fields.keys()].find((key) => key !== name && misspelt(key, [name]));
    const at = typo ? keyOf(owner, typo) : holder;
    const edits = value === undefined ? undefined : write.addField(owner.node, name, value);
    const fixes = [typo ? write.respell(at, name) : fix(`Add ${name}`, edits)];
    report({ code: 'invalid-meta', severity, at, message: message + didYouMean(typo && name), fixes });
  };
}

function invalidMeta({ report }: RuleContext, at: t.Node, message: string, remedy?: Fix): void {
  report({ code: 'invalid-meta', at, message, fixes: [remedy] });
}

function checkType(context: RuleContext, { meta }: EidosSyntax, holder: t.Node): void {
  const type = fieldOf(meta, 'type');
  const word = stringIn(type);
  if (type.kind === 'computed' || kindOfType(word)) return;
  const bySection = META_TYPES.find((name) => meta.fields.has(name));
  const choices = `It must be ${TYPE_CHOICES}.`;
  if (isUndefined(type)) {
    const message = `meta has no type. ${choices}`;
    return missingIn(context, meta, holder)('type', message, bySection ?? DEFAULT_KIND.types[0]);
  }
  const meant = bySection ?? nearest(word ?? '', META_TYPES);
  const message = `${word === undefined ? 'This' : JSON.stringify(word)} is no type of script.`;
  const remedy = context.write.respell(type.node, meant);
  invalidMeta(context, type.node, message + didYouMean(meant, choices), remedy);
}

function checkSection(context: RuleContext, { meta, type = '', section }: EidosSyntax, holder: t.Node): void {
  const { script, write } = context;
  if (!kindOfType(type) || section?.kind === 'computed' || (!section && meta.open)) return;
  const name = stringIn(fieldOf(meta, 'funcName')) ?? stemOf(script.file);
  const fields = Object.entries(kindOf(script).fields);
  if (!section) {
    const expected = fields.filter(([, { expected }]) => expected);
    const first = (field: SectionField) =>
      field.type === 'schema' ? schemaFromCode(context) : `What ${name} does.`;
    const value = { name, ...Object.fromEntries(expected.map(([key, field]) => [key, first(field)])) };
    return missingIn(context, meta, holder)(type, `meta has no ${type} section.`, value);
  }
  if (section.kind !== 'object')
    return invalidMeta(context, section.node, `${type} must be an object with a name.`);
  const sectionName = sectionNamesOf(type).find((other) => meta.fields.has(other))!;
  const key = keyOf(meta, sectionName);
  const reportMissing = missingIn(context, section, key);
  const given = fieldOf(section, 'name');
  if (isUndefined(given)) {
    reportMissing('name', `The ${script.kind} has no name.`, name);
  } else if (given.kind !== 'computed' && !stringIn(given)?.trim()) {
    const remedy = fix(`Change to "${name}"`, [replacement(given.node, write.literal(name))]);
    invalidMeta(context, given.node, 'name must be a string that is not empty.', remedy);
  }
  const { known } = pick(section, Object.keys(kindOf(script).fields));
  for (const { field, message, hint } of sectionProblems(kindOf(script), known)) {
    const value = fieldOf(section, field);
    if (isUndefined(value)) reportMissing(field, `${message} ${hint}`, undefined);
    else invalidMeta(context, value.node, `${message} ${hint}`);
  }
  for (const [field, { type: fieldType, property, expected, strict }] of fields) {
    if (!strict && (fieldType === 'string' || fieldType === 'boolean') && property !== 'name')
      checkFieldType(context, section, field, fieldType);
    if (expected && property === 'description') checkDescription(context, section, key);
    else if (expected && isUndefined(fieldOf(section, field))) {
      const isInput = property === 'inputSchema';
      const message = `The ${script.kind} has no ${field}${isInput ? ', so agents cannot tell what to pass' : ''}.`;
      reportMissing(field, message, isInput ? schemaFromCode(context) : undefined, 'warning');
    }
  }
}

/** An exported function without annotations gets one object, so parameters that were bound by name must unpack it. */
function keepingArguments({ script, text }: RuleContext, { node }: NamedFunction): Edit[] | undefined {
  const { entry } = script;
  if (!node || !entry?.bindable || entry.parameters[0]?.type) return [];
  if (!entry.bindByName)
    return kindOf(script).input === 'object' && script.computed.includes('schema') ? undefined : [];
  const parameters = parametersOf(node);
  const isAnnotated = (node: t.Node, at: number) =>
    entry.parameters[at]?.type || ('optional' in node && node.optional);
  if (parameters.some(isAnnotated)) return undefined;
  const [start, end] = [parameters[0]!.start!, parameters.at(-1)!.end!];
  const [open, close] = text.slice(node.start!, start).includes('(') ? ['{ ', ' }'] : ['({ ', ' })'];
  return [insertion(start, open), insertion(end, close)];
}

function checkExported(context: RuleContext, found: NamedFunction): void {
  if (found.exported) return;
  const { name, id } = found;
  const isUdf = kindOf(context.script).sqlFunction;
  const effect = isUdf
    ? "A UDF runs without that, though Eidos's format asks for it."
    : 'It runs here, but Eidos cannot call it.';
  const [exporting, keeping] = [context.write.exporting(name), keepingArguments(context, found)];
  context.report({
    code: 'function-not-exported',
    // Eidos imports a tool or an action, but takes a UDF's function from the source text.
    severity: isUdf ? 'info' : 'warning',
    at: { start: id.start!, end: id.start! + name.length },
    message: `${name} is not exported. ${effect}`,
    fixes: [fix(`Export ${name}`, exporting && keeping && [...exporting, ...keeping])],
  });
}

function checkFunction(context: RuleContext, syntax: EidosSyntax, holder: t.Node): void {
  const { report, write, script, index } = context;
  const funcName = fieldOf(syntax.meta, 'funcName');
  const name = stringIn(funcName);
  const written = syntax.functions.filter(({ node }) => node);
  const likeliest = (written.find(({ exported }) => exported) ?? written[0])?.name;
  if (funcName.kind === 'computed') return;
  if (isUndefined(funcName)) {
    const message = 'meta has no funcName, which names the function to call.';
    return missingIn(context, syntax.meta, holder)('funcName', message, likeliest);
  }
  if (name === undefined) {
    const parent = index.parentOf(keyOf(syntax.meta, 'funcName'));
    const at = parent?.type === 'ObjectProperty' ? parent.value : funcName.node;
    const isName = at.type === 'Identifier' && funcName.kind === 'function' && at.name !== 'funcName';
    const remedy = fix('Put it in quotes', isName ? [replacement(at, write.literal(at.name))] : undefined);
    return invalidMeta(context, at, "funcName must be a function's name, as a string.", remedy);
  }
  if (syntax.entry) return checkExported(context, syntax.entry);
  const names = syntax.functions.map((other) => other.name);
  const meant = nearest(name, names) ?? (written.length === 1 ? likeliest : undefined);
  const body = `function ${name}(${kindOf(script).parameters}) {\n${write.returning(null)}\n}`;
  const code = write.isCommonJs
    ? `module.exports.${name} = ${body}${write.style.semicolon}`
    : `export ${body}`;
  const canCreate = isVariableName(name) && !index.topLevel().has(name);
  report({
    code: 'function-not-found',
    at: funcName.node,
    message: `The script has no function named "${name}".${didYouMean(meant)}`,
    fixes: [
      write.respell(funcName.node, meant),
      fix(`Create function ${name}`, canCreate ? write.append(code) : undefined),
    ],
  });
}

export function checkMeta(context: RuleContext, syntax: EidosSyntax): void {
  const { index, report, write } = context;
  const holder = index.topLevel().get('meta')?.id ?? syntax.meta.node;
  if (!syntax.metaExported) {
    const message = 'meta is not exported, so the script cannot be loaded.';
    const fixes = [fix('Export meta', write.exporting('meta'))];
    report({ code: 'meta-not-exported', at: holder, message, fixes });
  }
  checkType(context, syntax, holder);
  checkSection(context, syntax, holder);
  checkFunction(context, syntax, holder);
}

import type * as t from '@babel/types';
import { isMember, memberName, parametersOf, withoutDefault } from '../syntax/nodes';
import { fieldOf, type Value } from '../syntax/value';
import { ReadFinder, type ParameterFinder, type Read } from './reads';
import type { RuleContext } from './rule-context';
import { TYPES } from './schema-keywords';

/** Follows the input into a helper that has one caller, and so gets nothing else. */
function helperFinder({ outline, index }: RuleContext): ParameterFinder {
  return ({ callee }, position) => {
    let helper: Value | undefined;
    if (callee.type === 'Identifier') {
      const binding = index.bindingOf(callee);
      if (binding && index.referencesTo(binding).length === 1) helper = outline.evaluator.valueOf(binding);
    } else if (outline.self && isMember(callee) && callee.object.type === 'ThisExpression') {
      const name = memberName(callee) ?? '';
      if (index.membersNamed(name).length === 1) helper = fieldOf(outline.self, name);
    }
    return helper?.kind === 'function' ? parametersOf(helper.node)[position] : undefined;
  };
}

/** Each place where the code reads a property of its input. */
export function parameterReads(context: RuleContext): Read[] {
  const { outline, index, script } = context;
  const parameters = parametersOf(outline.entry);
  const { entry } = script;
  if (entry?.bindByName || (entry?.bindable && (entry.parameters[0]?.type || parameters.length > 2))) {
    return (parameters.map(withoutDefault) as t.Identifier[]).map((id) => ({
      name: id.name,
      key: id,
      value: id,
      isWrite: false,
    }));
  }
  const finder = new ReadFinder(index, helperFinder(context));
  const inputs = [parameters[0], ...(outline.inputReaders ?? []).map((reader) => parametersOf(reader)[0])];
  const reads = inputs.flatMap((input) => finder.ofPattern(input));
  const written = new Set(reads.filter(({ isWrite }) => isWrite).map(({ name }) => name));
  return reads.filter(({ name }) => !written.has(name) && !(name in Object.prototype));
}

/** A first schema for a parameter, going by its annotation or its default in the code. */
export function schemaFor({ name, value }: Read, { script }: RuleContext): Record<string, string> {
  const annotated = script.entry?.parameters.find((parameter) => parameter.name === name)?.type;
  const fallback =
    value.type === 'AssignmentPattern' && 'value' in value.right ? typeof value.right.value : '';
  return {
    type: TYPES.find((type) => type === (annotated ?? fallback)) ?? 'string',
    description: `The ${name}.`,
  };
}

/** A first schema for the input, with all that the code reads from it. */
export function schemaFromCode(context: RuleContext): Record<string, unknown> {
  const properties = parameterReads(context).map((read) => [read.name, schemaFor(read, context)]);
  return { type: 'object', properties: Object.fromEntries(properties) };
}

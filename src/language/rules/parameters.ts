import type * as t from '@babel/types';
import { nearest } from '../../base/nearest';
import { dottedName, isMember, memberName } from '../../syntax/nodes';
import { fieldOf, type Value } from '../../syntax/value';
import type { Fix } from '../../authoring/findings';
import { isVariableName } from '../../authoring/style';
import { fix, insertion, replacement } from '../../authoring/writer';
import { ReadFinder, type ParameterFinder, type Read } from '../../authoring/reads';
import { propertyNamesOf } from '../schema/structure';
import { TYPES } from '../../authoring/schema-keywords';
import { didYouMean } from '../../authoring/spelling';
import { entryOf, schemasOf, type RuleContext } from '../../authoring/rule-context';

export function parametersOf(fn: t.Function | undefined): t.Node[] {
  return fn?.params.filter((parameter) => dottedName(parameter) !== 'this') ?? [];
}

/** Follows the input into a helper that has one caller, and so gets nothing else. */
function helperFinder({ outline, index }: RuleContext): ParameterFinder {
  return ({ callee }, position) => {
    let helper: Value | undefined;
    if (callee.type === 'Identifier') {
      const binding = index.bindingOf(callee);
      if (binding && index.referencesTo(binding).length === 1) helper = outline.evaluator.valueOf(binding);
    } else if (outline.format === 'promptx' && isMember(callee) && callee.object.type === 'ThisExpression') {
      const name = memberName(callee) ?? '';
      if (index.membersNamed(name).length === 1) helper = fieldOf(outline.tool, name);
    }
    return helper?.kind === 'function' ? parametersOf(helper.node)[position] : undefined;
  };
}

/** Each place where the code reads a property of its input. */
function parameterReads(subject: RuleContext): Read[] {
  const { outline, index, script } = subject;
  const parameters = parametersOf(entryOf(outline));
  const { entry } = script;
  if (entry?.bindByName || (entry?.bindable && (entry.parameters[0]?.type || parameters.length > 2))) {
    return parameters
      .map(
        (parameter) => (parameter.type === 'AssignmentPattern' ? parameter.left : parameter) as t.Identifier,
      )
      .map((id) => ({ name: id.name, key: id, value: id, isWrite: false }));
  }
  const validate = outline.format === 'promptx' ? fieldOf(outline.tool, 'validate') : undefined;
  const finder = new ReadFinder(index, helperFinder(subject));
  const inputs = [parameters[0], validate?.kind === 'function' ? parametersOf(validate.node)[0] : undefined];
  const reads = inputs.flatMap((input) => finder.ofPattern(input));
  const written = new Set(reads.filter(({ isWrite }) => isWrite).map(({ name }) => name));
  return reads.filter(({ name }) => !written.has(name) && !(name in Object.prototype));
}

/** A first schema for a parameter, going by its annotation or its default in the code. */
function schemaFor({ name, value }: Read, { script }: RuleContext): Record<string, string> {
  const annotated = script.entry?.parameters.find((parameter) => parameter.name === name)?.type;
  const fallback =
    value.type === 'AssignmentPattern' && 'value' in value.right ? typeof value.right.value : '';
  return {
    type: TYPES.find((type) => type === (annotated ?? fallback)) ?? 'string',
    description: `The ${name}.`,
  };
}

/** A first schema for the input, with all that the code reads from it. */
export function schemaFromCode(subject: RuleContext): Record<string, unknown> {
  const properties = parameterReads(subject).map((read) => [read.name, schemaFor(read, subject)]);
  return { type: 'object', properties: Object.fromEntries(properties) };
}

/** Where the property is also a variable, the variable is renamed with it. */
function respell({ index, write }: RuleContext, { key, value }: Read, meant: string): Fix | undefined {
  const id = value.type === 'AssignmentPattern' ? value.left : value;
  const binding = id.type === 'Identifier' && id.start === key.start ? index.bindingOf(id) : undefined;
  if (!binding) return write.respell(key, meant);
  const isFree = isVariableName(meant) && !index.hasName(meant);
  if (!isFree) return key === id ? undefined : write.respell(key, meant);
  const uses = index.referencesTo(binding).map((use) => {
    const parent = index.parentOf(use);
    return parent?.type === 'ObjectProperty' && parent.shorthand
      ? insertion(use.end!, `: ${meant}`)
      : replacement(use, meant);
  });
  return fix(`Change to "${meant}"`, [
    { start: id.start!, end: id.start! + binding.id.name.length, text: meant },
    ...uses,
  ]);
}

export function checkParameters(subject: RuleContext): void {
  const { input } = schemasOf(subject);
  const known = input && propertyNamesOf(input, input);
  if (!known) return;
  for (const read of parameterReads(subject)) {
    const { name, key } = read;
    if (known.has(name)) continue;
    const meant = nearest(name, known);
    const added = subject.write.addField(fieldOf(input, 'properties').node, name, schemaFor(read, subject));
    subject.report({
      code: 'unknown-param',
      // An identifier's range takes in its annotation.
      at: key.type === 'Identifier' ? { start: key.start!, end: key.start! + name.length } : key,
      message: `The schema has no parameter "${name}", so agents do not know of it.${didYouMean(meant)}`,
      fixes: [
        meant === undefined ? undefined : respell(subject, read, meant),
        fix(
          `Add "${name}" to the schema`,
          fieldOf(input, 'properties').kind === 'object' ? added : undefined,
        ),
      ],
    });
  }
}

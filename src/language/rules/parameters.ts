import type { Fix } from '../../authoring/findings';
import { parameterReads, schemaFor } from '../../authoring/parameter-reads';
import type { Read } from '../../authoring/reads';
import type { RuleContext } from '../../authoring/rule-context';
import { didYouMean } from '../../authoring/spelling';
import { isVariableName } from '../../authoring/style';
import { fix, insertion, replacement } from '../../authoring/writer';
import { nearest } from '../../base/nearest';
import { fieldOf } from '../../syntax/value';
import { propertyNamesOf } from '../schema/structure';
import { withoutDefault } from '../../syntax/nodes';

/** Where the property is also a variable, the variable is renamed with it. */
function respell({ index, write }: RuleContext, { key, value }: Read, meant: string): Fix | undefined {
  const id = withoutDefault(value);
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

export function checkParameters(context: RuleContext): void {
  const { input } = context.outline.schemas;
  const known = input && propertyNamesOf(input, input);
  if (!known) return;
  for (const read of parameterReads(context)) {
    const { name, key } = read;
    if (known.has(name)) continue;
    const meant = nearest(name, known);
    const properties = fieldOf(input, 'properties');
    const added = context.write.addField(properties.node, name, schemaFor(read, context));
    const message = `The schema has no parameter "${name}", so agents do not know of it.${didYouMean(meant)}`;
    const fixes = [
      meant === undefined ? undefined : respell(context, read, meant),
      fix(`Add "${name}" to the schema`, properties.kind === 'object' ? added : undefined),
    ];
    context.report({ code: 'unknown-param', at: key, message, fixes });
  }
}

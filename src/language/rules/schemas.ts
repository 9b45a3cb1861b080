import type { RuleContext } from '../../authoring/rule-context';
import { TYPES } from '../../authoring/schema-keywords';
import { misspelt } from '../../authoring/spelling';
import { fix } from '../../authoring/writer';
import { jsonTypeOf } from '../../base/json';
import { entriesOf, fieldOf, isUndefined, keyOf, stringIn, toJson, type Container } from '../../syntax/value';
import { typesOf } from '../schema/structure';
import { SchemaWalk } from '../schema/walk';

/** Whether a keyword is missing, and not only misspelt, which has a finding of its own. */
function lacks(schema: Container, keyword: string): boolean {
  return (
    isUndefined(fieldOf(schema, keyword)) &&
    ![...schema.fields.keys()].some((key) => misspelt(key, [keyword]))
  );
}

function checkRoot({ report, write }: RuleContext, root: Container): void {
  const code = 'agent-schema';
  const types = typesOf(root);
  const type = fieldOf(root, 'type');
  if (lacks(root, 'type')) {
    const message = 'MCP clients and model providers need type: "object" at the top of the parameters.';
    const fixes = [fix('Add type: "object"', write.addField(root.node, 'type', 'object'))];
    report({ code, at: root.node, message, fixes });
  } else if (types.length > 0 && stringIn(type) !== 'object' && types.every((name) => TYPES.includes(name))) {
    const message =
      'Agents pass parameters as an object. Make this "object", and put the value in a property.';
    report({ code, at: type.node, message });
  }
  for (const keyword of ['allOf', 'oneOf', 'anyOf'].filter((name) => root.fields.has(name))) {
    const message = `Anthropic and OpenAI refuse ${keyword} at the top of the parameters. Move it into a property, or check this in code.`;
    report({ code, at: keyOf(root, keyword), message });
  }
}

function checkArray({ report, write }: RuleContext, schema: Container): void {
  if (!typesOf(schema).includes('array') || !lacks(schema, 'items') || !lacks(schema, 'prefixItems')) return;
  const sample = toJson(fieldOf(schema, 'default'));
  const seen = Array.isArray(sample) && sample.length > 0 ? jsonTypeOf(sample[0]) : 'string';
  const type = seen === 'array' ? undefined : seen;
  report({
    code: 'agent-schema',
    at: fieldOf(schema, 'type').node,
    message: 'OpenAI, Gemini and VS Code refuse an array without items. Say what it holds.',
    fixes: [
      fix(`Add items of type ${type}`, type ? write.addField(schema.node, 'items', { type }) : undefined),
      fix('Add items of any type', write.addField(schema.node, 'items', {})),
    ],
  });
}

function checkDescriptions({ report }: RuleContext, root: Container): void {
  for (const { name, key, value } of entriesOf(fieldOf(root, 'properties'))) {
    if (value.kind !== 'object' || value.fields.has('$ref')) continue;
    if (!lacks(value, 'description') && stringIn(fieldOf(value, 'description'))?.trim() !== '') continue;
    const message = `"${name}" has no description, so an agent must guess what to pass.`;
    report({ code: 'missing-description', at: key, message });
  }
}

/** As in `{ city: z.string() }`, whose keys are no keywords. */
function mayBeRawShape({ fields }: Container): boolean {
  return fields.size > 0 && [...fields.values()].every(({ value }) => value.kind === 'computed');
}

export function checkSchemas(context: RuleContext): void {
  for (const [role, schema] of Object.entries(context.outline.schemas)) {
    if (!schema || schema.kind === 'computed') continue;
    if (schema.kind !== 'object') {
      const message = `The ${role} schema must be an object.`;
      context.report({ code: 'invalid-schema', at: schema.node, message });
      continue;
    }
    if (mayBeRawShape(schema)) continue;
    // Variables are never validated, so a fault in their schema stops nothing.
    const code = role === 'environment' ? 'suspect-schema' : 'invalid-schema';
    const walk = new SchemaWalk(context, schema, code).run();
    if (role !== 'input') continue;
    checkRoot(context, schema);
    for (const inner of walk.schemas) if (inner !== schema) checkArray(context, inner);
    checkDescriptions(context, schema);
  }
}

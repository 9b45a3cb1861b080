import type * as t from '@babel/types';
import { checkDescription, checkFieldType } from '../../authoring/field-rules';
import type { Edit } from '../../authoring/findings';
import { schemaFromCode } from '../../authoring/parameter-reads';
import type { RuleContext } from '../../authoring/rule-context';
import { didYouMean, misspelt } from '../../authoring/spelling';
import { fix } from '../../authoring/writer';
import { stemOf } from '../../model/script';
import { fieldOf, isAbsent, isUndefined, keyOf } from '../../syntax/value';
import type { PromptxSyntax } from './read';

const METHODS = {
  execute: 'so there is nothing to call',
  getMetadata: 'so it cannot say what it is',
  getSchema: 'so agents cannot tell what to pass',
};

/** Adds a method in whichever way the tool is written. */
export function addMethod(
  context: RuleContext,
  { tool }: PromptxSyntax,
  name: string,
  result: unknown,
): Edit[] | undefined {
  const { write, index, script } = context;
  const [prefix, parameters] = name === 'execute' ? ['async ', 'params'] : ['', ''];
  const rest = `(${parameters}) {\n${write.returning(result)}\n}`;
  const { node } = tool;
  if (node.type !== 'Program') {
    const isClass = node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
    return write.addItem(isClass ? node.body : node, prefix + name + rest);
  }
  const isModule =
    !write.isCommonJs && (index.program.sourceType === 'module' || /\.(?:mjs|ts)$/.test(script.file));
  if (isModule) return write.append(`export ${prefix}function ${name}${rest}`);
  return write.append(`exports.${name} = ${prefix}function ${rest}${write.style.semicolon}`);
}

function firstResultOf(context: RuleContext, name: string): unknown {
  if (name === 'execute') return { success: true };
  const id = stemOf(context.script.file);
  if (name === 'getMetadata') return { id, description: `What ${id} does.` };
  return schemaFromCode(context);
}

/** The name that the tool is exported or declared under. */
function headOf({ index }: RuleContext, { tool: { node }, methods }: PromptxSyntax): t.Node {
  if (node.type === 'Program') return [...methods.values()][0]?.key ?? node.body[0] ?? node;
  if ('id' in node && node.id) return node.id;
  const parent = index.parentOf(node);
  if (parent?.type === 'AssignmentExpression') return parent.left;
  if (parent?.type === 'ExportDefaultDeclaration') return parent;
  return parent?.type === 'VariableDeclarator' ? parent.id : node;
}

function checkMethods(context: RuleContext, syntax: PromptxSyntax): void {
  const { report, write } = context;
  const { tool, methods } = syntax;
  for (const [name, consequence] of Object.entries(METHODS)) {
    const method = fieldOf(tool, name);
    if (method.kind === 'function' || method.kind === 'computed') continue;
    const fault = { code: 'missing-method', severity: name === 'getSchema' ? 'warning' : 'error' } as const;
    if (methods.has(name)) {
      report({ ...fault, at: keyOf(tool, name), message: `${name} must be a function.` });
      continue;
    }
    const typo = [...methods.keys()].find((other) => misspelt(other, [name]));
    const at = typo ? keyOf(tool, typo) : headOf(context, syntax);
    const added = fix(`Add ${name}()`, addMethod(context, syntax, name, firstResultOf(context, name)));
    const message = `The tool has no ${name}(), ${consequence}.${didYouMean(typo && name)}`;
    report({ ...fault, at, message, fixes: [write.respell(at, typo && name), added] });
  }
}

export function checkTool(context: RuleContext, syntax: PromptxSyntax): void {
  const { report } = context;
  if (syntax.bareFunction) {
    const message =
      'The file exports only a function, so there is no execute() to call. Export an object with getMetadata(), getSchema() and execute(params).';
    return report({ code: 'missing-method', at: syntax.bareFunction.node, message });
  }
  checkMethods(context, syntax);
  const { metadata } = syntax.parts;
  if (metadata.kind === 'computed' || isUndefined(fieldOf(syntax.tool, 'getMetadata'))) return;
  const method = keyOf(syntax.tool, 'getMetadata');
  if (metadata.kind !== 'object') {
    const message = 'getMetadata() must return an object, such as { id: "…", description: "…" }.';
    return report({ code: 'invalid-meta', at: isAbsent(metadata) ? method : metadata.node, message });
  }
  for (const name of ['id', 'name', 'description']) checkFieldType(context, metadata, name, 'string');
  checkDescription(context, metadata, method);
}

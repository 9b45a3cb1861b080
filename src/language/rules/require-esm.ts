import type * as t from '@babel/types';
import type { Edit } from '../../authoring/findings';
import type { RuleContext } from '../../authoring/rule-context';
import { fix, insertion, replacement } from '../../authoring/writer';
import { hasPackage } from '../../base/installed-packages';
import { isFileSpecifier, packageNameOf } from '../../base/specifiers';
import { isBuiltinDependency } from '../../formats/declarations';
import { kindOf } from '../../kinds';
import type { CallNode } from '../../syntax/nodes';
import { isEsmOnly, workspaceHolderOf } from '../installed';
import type { Load } from '../loads';

/** The edits that let `await` stand at `node`. A helper is left alone, since its callers would break. */
function allowingAwait({ index, outline, script }: RuleContext, node: t.Node): Edit[] | undefined {
  const around = index.functionAround(node);
  if (!around) return index.closest(node, ({ type }) => type === 'ClassBody') ? undefined : [];
  if (around.async) return [];
  if (around !== outline.entry || kindOf(script).synchronous || around.returnType || around.generator)
    return undefined;
  return [insertion('key' in around ? around.key.start! : around.start!, 'async ')];
}

function awaitingLoad(context: RuleContext, call: CallNode): Edit[] | undefined {
  const edits = allowingAwait(context, call);
  const parent = context.index.parentOf(call)!;
  const bindsTighter = ['object', 'callee', 'tag', 'superClass'].some(
    (part) => Reflect.get(parent, part) === call,
  );
  if (!bindsTighter) return edits && [...edits, replacement(call.callee, 'await loadModule')];
  // Without semicolons, a line that starts with a parenthesis would continue the one before.
  const isFirst =
    context.index.closest(call, ({ type }) => type === 'ExpressionStatement')?.start === call.start;
  const guard = isFirst && !context.write.style.semicolon ? ';' : '';
  return (
    edits && [...edits, replacement(call.callee, `${guard}(await loadModule`), insertion(call.end!, ')')]
  );
}

export function checkRequires(context: RuleContext, loads: Load[]): void {
  const { script, workspace } = context;
  for (const { specifier, required } of loads) {
    if (!required || !specifier || isBuiltinDependency(specifier) || isFileSpecifier(specifier)) continue;
    const name = packageNameOf(specifier);
    const holder = Object.hasOwn(script.dependencies, name)
      ? workspace.toolboxOf(script)
      : workspaceHolderOf(name, script.file);
    if (!holder || !hasPackage(holder, name) || !isEsmOnly(specifier, holder)) continue;
    context.report({
      code: 'require-esm',
      at: required.callee,
      message: `"${specifier}" is an ES Module, which require() cannot load. Use await loadModule('${specifier}').`,
      fixes: [fix('Change to await loadModule', awaitingLoad(context, required))],
    });
  }
}

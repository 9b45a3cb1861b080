import type * as t from '@babel/types';
import type { Evaluator } from './evaluator';
import { dottedName, isMember, keyName, memberName, namesIn } from './nodes';
import type { SyntaxIndex } from './syntax-index';
import { computed, emptyContainer, isContainer, unsettle, type Container, type Value } from './value';

function addModuleExports(evaluator: Evaluator, statement: t.Statement, exported: Container): void {
  const add = (key: t.Node, value: Value, name = keyName(key)!) => exported.fields.set(name, { key, value });
  if (statement.type === 'ExportAllDeclaration' && statement.exportKind !== 'type') exported.open = true;
  if (statement.type === 'ExportDefaultDeclaration') {
    const { declaration } = statement;
    const id = 'id' in declaration && /Declaration$/.test(declaration.type) && declaration.id;
    add(statement, evaluator.evaluate(id || declaration), 'default');
  }
  if (statement.type !== 'ExportNamedDeclaration' || statement.exportKind === 'type') return;
  for (const specifier of statement.specifiers) {
    const isLocal = specifier.type === 'ExportSpecifier' && !statement.source;
    add(specifier.exported, isLocal ? evaluator.evaluate(specifier.local) : computed(specifier));
  }
  const { declaration } = statement;
  if (declaration?.type === 'VariableDeclaration') {
    for (const id of declaration.declarations.flatMap((part) => namesIn(part.id)))
      add(id, evaluator.evaluate(id));
  } else if (declaration?.type === 'FunctionDeclaration' || declaration?.type === 'ClassDeclaration') {
    if (declaration.id) add(declaration.id, evaluator.evaluate(declaration.id));
  }
}

/** The plain assignment whose target is `node`, unless a function holds it. */
function assignmentTo(index: SyntaxIndex, node: t.Node | undefined): t.AssignmentExpression | undefined {
  const parent = node && index.parentOf(node);
  const isPlain = parent?.type === 'AssignmentExpression' && parent.left === node && parent.operator === '=';
  return isPlain && !index.functionAround(parent) ? parent : undefined;
}

function isUnconditional(index: SyntaxIndex, node: t.Node): boolean {
  const holder = index.closest(
    node,
    ({ type }) => type !== 'AssignmentExpression' && type !== 'ExpressionStatement',
  );
  return holder === index.program;
}

function assignedValue(evaluator: Evaluator, { right }: t.AssignmentExpression): Value {
  const isChained = right.type === 'AssignmentExpression' && right.operator === '=';
  return isChained ? assignedValue(evaluator, right) : evaluator.evaluate(right);
}

function withCommonJs(evaluator: Evaluator, initial: Value): Value {
  const { index, mutations } = evaluator;
  const wholes = index
    .globalsNamed('module')
    .map((id) => index.parentOf(id))
    .filter((parent): parent is t.Node => !!parent && dottedName(parent) === 'module.exports');
  const writes = wholes.filter((node) => index.isWritten(node));
  const last = assignmentTo(index, writes.at(-1));
  // A lone assignment counts inside `if (typeof module !== 'undefined')` too.
  const isCertain = last && writes.every((node) => writes.length === 1 || isUnconditional(index, node));
  if (writes.length > 0 && !isCertain) return computed(writes[0]!);
  const exported = last ? assignedValue(evaluator, last) : initial;
  if (!isContainer(exported)) return exported;

  const shortcuts = index.globalsNamed('exports');
  const isShortcutLive = !last || shortcuts.some((id) => index.isWritten(id));
  const uses = [...wholes, ...(isShortcutLive ? shortcuts : [])]
    .filter((node) => !index.isWritten(node) && (!last || node.start! > last.start!))
    .sort((a, b) => a.start! - b.start!);
  const others = uses.filter((use) => {
    const member = index.parentOf(use);
    const assignment = assignmentTo(index, member);
    if (!isMember(member) || !assignment || !isUnconditional(index, assignment)) return true;
    const name = memberName(member);
    if (name === undefined) unsettle(exported);
    else exported.fields.set(name, { key: member.property, value: assignedValue(evaluator, assignment) });
    return false;
  });
  for (const use of others) mutations.follow(use, exported);
  return exported;
}

/** What loading the file gives: its ES exports as an object, or `module.exports`. */
export function exportsOf(evaluator: Evaluator): Value {
  const { program } = evaluator.index;
  const exported = emptyContainer('object', program);
  for (const statement of program.body) {
    if (statement.type === 'TSExportAssignment') return evaluator.evaluate(statement.expression);
    addModuleExports(evaluator, statement, exported);
  }
  const result = withCommonJs(evaluator, exported);
  if (isContainer(result)) {
    const functions = [...result.fields.values()].map(({ value }) => value.node);
    evaluator.mutations.followSelf(functions, result);
  }
  return result;
}

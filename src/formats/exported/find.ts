import type * as t from '@babel/types';
import { byFitness, MAX_EXPORT_DEPTH, type ExportPath } from '../../model/exported-tools';
import type { Evaluator } from '../../syntax/evaluator';
import { dottedName, isCall, isMember, memberName, parametersOf } from '../../syntax/nodes';
import { computed, isContainer, isUndefined, stringIn, written } from '../../syntax/value';
import type { Container, Value } from '../../syntax/value';
import type { ParsedFile } from '../format';
import { AI_SDK, SERVER_MAKER, TOOL_CLASSES, TOOL_MAKERS, withFields, type ToolMaker } from './frameworks';
import { importOf, importsFrom } from './imports';
import { xmcpDefinition } from './xmcp';

/** Constants that each repeat the one before can hold far more places than the file has lines. */
const MAX_VISITS = 20_000;

export interface FoundTool {
  /** Whatever its framework, with `name`, `description` and `execute` where they are written. */
  definition: Container;
  /** The best first. */
  paths: ExportPath[];
}

interface CallSite {
  node: t.Node;
  callee: t.Node;
  args(): Value[];
}

function hasFields(value: Value | undefined, ...names: string[]): value is Container {
  return value?.kind === 'object' && names.every((name) => value.fields.has(name));
}

function needsNoArgument(node: t.Function): boolean {
  return parametersOf(node).every(
    (one) =>
      one.type === 'AssignmentPattern' || one.type === 'RestElement' || ('optional' in one && one.optional),
  );
}

class ToolFinder {
  /** By the value that is the tool, so that one which is exported twice counts once. */
  readonly found = new Map<Value, FoundTool>();
  private visits = 0;

  constructor(private readonly evaluator: Evaluator) {}

  /** `isMade`: a factory returned it. */
  visit(given: Value, path: ExportPath, isMade = false): void {
    if (path.length > MAX_EXPORT_DEPTH || ++this.visits > MAX_VISITS) return;
    const value = this.asInSource(given);
    const definition = this.definitionOf(value);
    if (definition) return this.add(value, definition, path);
    if (value.kind === 'function') {
      // Only an export is taken for a factory. A method may do anything.
      const isFactory = path.length <= 1 && !isMade && needsNoArgument(value.node);
      if (isFactory) this.visit(this.evaluator.resultOf(value), path.length > 0 ? path : ['default'], true);
      return;
    }
    const holder = this.toolsOfServer(value) ?? value;
    for (const [key, field] of isContainer(holder) ? holder.fields : []) {
      const inner =
        holder.kind === 'array' ? [...(path.length > 0 ? path : ['default']), Number(key)] : [...path, key];
      this.visit(field.value, inner);
    }
  }

  private add(value: Value, definition: Container, path: ExportPath): void {
    const tool = this.found.get(value) ?? { definition, paths: [] };
    const name = stringIn(written(definition, 'name'));
    // A name survives a change of order, where a place does not.
    const byName = name && typeof path.at(-1) === 'number' ? [...path.slice(0, -1), name] : path;
    tool.paths.push(byName.length > 0 ? byName : ['default']);
    this.found.set(value, tool);
  }

  /** A member as it is written, though other code might change it: a guest's report corrects it later. */
  private asInSource(value: Value): Value {
    if (value.kind !== 'computed') return value;
    if (value.written) return this.asInSource(value.written);
    const { node, frame } = value;
    if (!frame || !isMember(node) || ++this.visits > MAX_VISITS) return value;
    const member = written(
      this.asInSource(this.evaluator.evaluate(node.object, frame)),
      memberName(node) ?? '',
    );
    return member ? this.asInSource(member) : value;
  }

  private callOf(value: Value): CallSite | undefined {
    if (value.kind !== 'computed') return undefined;
    const { node, frame } = value;
    if (!frame || !(isCall(node) || node.type === 'NewExpression')) return undefined;
    const args = () => node.arguments.map((one) => this.asInSource(this.evaluator.evaluate(one, frame)));
    return { node, callee: node.callee, args };
  }

  private isMadeBy({ callee }: CallSite, { from, names }: ToolMaker): boolean {
    const imported = importOf(this.evaluator.index, callee);
    return !!imported?.name && names.includes(imported.name) && from.test(imported.from);
  }

  private toolsOfServer(value: Value): Value | undefined {
    const call = this.callOf(value);
    return call && this.isMadeBy(call, SERVER_MAKER) ? written(call.args()[0], 'tools') : undefined;
  }

  private definitionOf(value: Value): Container | undefined {
    const call = this.callOf(value);
    if (call) return this.madeBy(call);
    // An instance of a class that extends one of LangChain's.
    if (hasFields(value, 'name', 'description', '_call'))
      return withFields(value, value.node, { execute: written(value, '_call') });
    return this.isPlainTool(value, importsFrom(this.evaluator.index, AI_SDK)) ? value : undefined;
  }

  private madeBy(call: CallSite): Container | undefined {
    const { node, callee } = call;
    const maker = TOOL_MAKERS.find((one) => this.isMadeBy(call, one));
    if (maker) return maker.definition?.(call.args(), node) ?? withFields(call.args()[0], node);
    const calleeName = dottedName(callee) ?? '';
    if (
      node.type === 'NewExpression' &&
      TOOL_CLASSES.test(importOf(this.evaluator.index, callee)?.from ?? '')
    )
      return calleeName.endsWith('Toolkit') ? undefined : withFields(computed(node), node);
    // A project's own wrapper. Its name counts, since a workflow's steps have the same fields.
    const [options] = /tool$/i.test(calleeName) ? call.args() : [];
    if (!this.isPlainTool(options, true)) return undefined;
    return withFields(options, node, { name: written(options, 'name') ?? written(options, 'id') });
  }

  private isPlainTool(value: Value | undefined, allowsParameters: boolean): value is Container {
    if (!hasFields(value, 'description', 'execute')) return false;
    const { kind } = written(value, 'execute')!;
    const hasSchema = value.fields.has('inputSchema') || (allowsParameters && value.fields.has('parameters'));
    return hasSchema && (kind === 'function' || kind === 'computed');
  }
}

export function hasExecute(definition: Container): boolean {
  const execute = written(definition, 'execute');
  return execute ? !isUndefined(execute) : definition.open;
}

/** The tools that a file's syntax shows it to export. */
export function findTools(parsed: ParsedFile): FoundTool[] {
  const definition = xmcpDefinition(parsed);
  if (definition) return [{ definition, paths: [['default']] }];
  const finder = new ToolFinder(parsed.evaluator);
  finder.visit(parsed.exported, []);
  return [...finder.found.values()].map((tool) => ({ ...tool, paths: tool.paths.sort(byFitness) }));
}

import { stemOf, type MetadataPart, type Script } from '../../model/script';
import { buildInstance } from '../../syntax/containers';
import type { Evaluator } from '../../syntax/evaluator';
import {
  computed,
  fieldOf,
  isContainer,
  isUndefined,
  pick,
  toJson,
  UNKNOWN,
  type Container,
  type Field,
  type Value,
} from '../../syntax/value';
import { blankScript, refuse } from '../declarations';
import { METADATA_FIELDS, SET_PART } from './metadata';

export interface PromptxSyntax {
  evaluator: Evaluator;
  /** The exported object, or an instance of the exported class. */
  tool: Value;
  /** The tool's members as written. It may have more unless `tool` is a container that is not open. */
  methods: ReadonlyMap<string, Field>;
  /** What each method returns; the primitive `undefined` where there is no such method. */
  parts: Record<MetadataPart, Value>;
  /** The file's only export, where that is a function with no methods. */
  bareFunction?: Value;
}

/** The tool in `export const tool = {…}` or `module.exports = { Tool }`. */
function namedToolIn(evaluator: Evaluator, exported: Container): Value | undefined {
  if (exported.fields.has('execute')) return undefined;
  return [...exported.fields.values()]
    .map(({ value }) => (value.kind === 'class' ? buildInstance(evaluator, value) : value))
    .find((value) => isContainer(value) && value.fields.has('execute'));
}

function toolIn(evaluator: Evaluator, exported: Value): Value {
  if (exported.kind === 'class') {
    const { body } = exported.node.body;
    const isStatic = body.some((member) => member.type === 'ClassMethod' && member.static);
    const instance = buildInstance(evaluator, exported);
    return isStatic && !instance.fields.has('execute') ? computed(exported.node) : instance;
  }
  if (!isContainer(exported)) return computed(exported.node);
  if (!exported.fields.has('default')) return namedToolIn(evaluator, exported) ?? exported;
  const inner = toolIn(evaluator, fieldOf(exported, 'default'));
  const isTool = isContainer(inner) && inner.fields.has('execute');
  return isTool || !exported.fields.has('execute') ? inner : exported;
}

function bareFunctionIn({ index }: Evaluator, exported: Value): Value | undefined {
  const only = isContainer(exported) && !exported.open && exported.fields.size === 1;
  const value = only ? exported.fields.get('default')?.value : exported;
  // A function is a tool once it or its prototype has been given an execute().
  const mayHaveMethods =
    index.membersNamed('execute').some((member) => index.isWritten(member)) ||
    ['prototype', 'assign', 'defineProperty', 'defineProperties'].some((name) =>
      index.membersNamed(name).some((member) => !index.functionAround(member)),
    );
  return value?.kind === 'function' && !mayHaveMethods ? value : undefined;
}

export function syntaxOf(evaluator: Evaluator, exported: Value): PromptxSyntax {
  const tool = toolIn(evaluator, exported);
  const resultOf = (name: string) => {
    const method = fieldOf(tool, name);
    if (method.kind === 'function') return evaluator.resultOf(method, tool);
    return isUndefined(method) ? method : computed(method.node);
  };
  return {
    evaluator,
    tool,
    bareFunction: bareFunctionIn(evaluator, exported),
    methods: isContainer(tool) ? tool.fields : new Map(),
    parts: {
      metadata: resultOf('getMetadata'),
      schema: resultOf('getSchema'),
      dependencies: resultOf('getDependencies'),
    },
  };
}

function readMetadata(script: Script, metadata: Value): void {
  if (metadata.kind === 'primitive') return;
  const { known, complete } = pick(metadata, METADATA_FIELDS);
  // Where the id may exist but is not known, `name` may be only display text.
  const hasId = isContainer(metadata) && metadata.fields.has('id');
  SET_PART.metadata(script, hasId ? { id: stemOf(script.file), ...known } : known);
  if (!complete) script.computed.push('metadata');
}

export function scriptOf(file: string, { tool, methods, parts, bareFunction }: PromptxSyntax): Script {
  const start = tool.node.type === 'Program' ? [...methods.values()][0]?.key : tool.node;
  const script = blankScript(file, 'promptx', start?.loc?.start.line);
  readMetadata(script, parts.metadata);
  for (const part of ['schema', 'dependencies'] as const) {
    const json = toJson(parts[part]);
    if (json === UNKNOWN) script.computed.push(part);
    else SET_PART[part](script, json, parts[part].node);
  }
  const execute = fieldOf(tool, 'execute');
  if (bareFunction || (execute.kind !== 'function' && execute.kind !== 'computed')) {
    const hint = 'Export an object with the methods getMetadata(), getSchema() and execute(params).';
    refuse(script, 'The script exports no execute() to call.', hint, start);
  }
  return script;
}

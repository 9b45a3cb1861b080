import { messageOf, tryOr } from '../../../../base/errors';
import { fieldsOf, isRecord } from '../../../../base/json';
import {
  byFitness,
  looseSpelling,
  MAX_EXPORT_DEPTH,
  type ExportPath,
} from '../../../../model/exported-tools';
import { isLibrarySchema } from '../../schemas';
import { isFunction, type AnyFunction, type Fields, type Tool } from './framework';
import { FRAMEWORKS } from './frameworks';

const MAX_VISITS = 20_000;
/** Calling a function to see what it returns could do anything, so its name must promise tools. */
const FACTORY_NAME = /^(?:create|make|build|get)\w*(?:tools?|toolset|toolkit|mcpserver)$/i;

export interface FoundTool {
  tool: Tool;
  /** The best first. */
  paths: ExportPath[];
}

function toolOf(value: unknown): Tool | undefined {
  if (!isRecord(value)) return undefined;
  for (const framework of FRAMEWORKS) {
    const tool = framework.toolOf(value);
    if (tool) return { identity: value, ...tool };
  }
  return undefined;
}

export const isSameTool = (a: Tool, b: Tool): boolean => a.identity === b.identity && a.name === b.name;

/** A module whose exports are themselves a tool, a list or a factory has that as its default export. */
function rootOf(exports: unknown): Fields {
  const whole = toolOf(exports);
  // Named exports may have a tool's fields by chance.
  const isTool = whole && (whole.call || !fieldsOf(exports).__esModule);
  return isRecord(exports) && !isTool ? exports : { default: exports };
}

/** The keys of what a value holds. An item of a list is also known by its own name. */
function entriesOf(value: unknown): { key: string | number; name?: string; read(): unknown }[] {
  if (Array.isArray(value)) {
    return value.map((item: unknown, key) => {
      const { name } = toolOf(item) ?? {};
      return { key, name: typeof name === 'string' ? name : undefined, read: () => item };
    });
  }
  if (!isRecord(value) || ArrayBuffer.isView(value) || isLibrarySchema(value)) return [];
  const hidden = FRAMEWORKS.map((framework) => framework.toolsIn?.(value)).find(Boolean);
  const holder = hidden ?? value;
  return Object.keys(holder).map((key, at) => ({
    key: hidden ? at : key,
    name: hidden && key,
    read: () => holder[key],
  }));
}

async function toolBelow(value: unknown, path: string): Promise<Tool | undefined> {
  const isExact = ({ name }: { name?: string }) => Number(name === path);
  for (const { key, name, read } of entriesOf(value).sort((a, b) => isExact(b) - isExact(a))) {
    // By its length, since a key may have dots of its own.
    const step = path.slice(0, (name ?? '').length);
    const isNamed = !!name && looseSpelling(name) === looseSpelling(step);
    const [taken] = [...(isNamed ? [step] : []), String(key)].filter((one) =>
      `${path}.`.startsWith(`${one}.`),
    );
    if (taken === undefined) continue;
    const held = read();
    const inner = isFunction(held) ? await held() : held;
    const tool = taken === path ? toolOf(inner) : await toolBelow(inner, path.slice(taken.length + 1));
    if (tool) return tool;
  }
  return undefined;
}

/** The tool that a `Script.export` leads to, through objects, lists and factories. */
export async function toolAt(exports: unknown, path: string): Promise<Tool | undefined> {
  return (await toolBelow(rootOf(exports), path)) ?? toolBelow(exports, path);
}

/** The path of a factory's tool in another module that exports that factory. Calls nothing. */
export function pathThroughFactory(
  path: ExportPath,
  exports: unknown,
  other: unknown,
): ExportPath | undefined {
  const factory = rootOf(exports)[path[0]!];
  if (!isFunction(factory)) return undefined;
  const same = entriesOf(rootOf(other)).find(({ read }) => tryOr(read, undefined) === factory);
  return same && [same.key, ...path.slice(1)];
}

/** Every tool that a module exports. */
export async function toolsOf(exports: unknown, { callsFactories = false } = {}): Promise<FoundTool[]> {
  const found: FoundTool[] = [];
  let visits = 0;
  const isFactory = (key: string | number, { name, length }: AnyFunction) =>
    callsFactories && length === 0 && FACTORY_NAME.test(key === 'default' ? name : String(key));

  async function visit(holder: unknown, above: ExportPath): Promise<void> {
    for (const { key, name, read } of entriesOf(holder)) {
      if (++visits > MAX_VISITS) return;
      let value: unknown;
      try {
        value = read();
        if (isFunction(value) && above.length === 0 && isFactory(key, value)) value = await value();
      } catch (error) {
        console.warn(`${[...above, key].join('.')} is passed over: ${messageOf(error)}`);
        continue;
      }
      const [tool, path] = [toolOf(value), [...above, key]];
      const paths = name ? [[...above, name], path] : [path];
      const known = tool && found.find((other) => isSameTool(other.tool, tool));
      if (known) known.paths.push(...paths);
      else if (tool) found.push({ tool, paths });
      else if (path.length < MAX_EXPORT_DEPTH && isPlainData(value)) await visit(value, path);
    }
  }

  await visit(rootOf(exports), []);
  return found.map(({ tool, paths }) => ({ tool, paths: paths.sort(byFitness) }));
}

/** An agent or a client holds tools too, but does not export them. */
function isPlainData(value: unknown): boolean {
  return (
    Array.isArray(value) ||
    (isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value) as null))
  );
}

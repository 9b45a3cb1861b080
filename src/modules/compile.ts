import type { Node, Program } from '@babel/types';
import { transform, type Options } from 'sucrase';
import { messageOf, ToolcribError } from '../base/errors';
import { isTypeScript } from '../base/source-files';
import { IMPORT_STAND_IN, REQUIRE_STAND_IN } from '../protocol/script-guest';
import { parseSource } from '../syntax/parse';
import { isCall, isFunction, namesIn } from '../syntax/nodes';
import type { Compilation } from './compilation';
import { LOADER_NAMES } from '../base/specifiers';

const LOADERS = new Set(['require', ...LOADER_NAMES]);

interface Survey {
  esm: boolean;
  topLevelAwait: boolean;
  loads: Set<string>;
  computedLoads: boolean;
  importKeywords: number[];
  requireNames: number[];
  /** Where each `require` in a `{ require }` ends. */
  requireShorthands: number[];
}

function isLoader(callee: Node): boolean {
  if (callee.type === 'Import') return true;
  const name = 'property' in callee ? callee.property : callee;
  return name.type === 'Identifier' && LOADERS.has(name.name);
}

function literalText(node: Node | undefined): string | undefined {
  if (node?.type === 'StringLiteral') return node.value;
  const isPlain = node?.type === 'TemplateLiteral' && node.expressions.length === 0;
  return isPlain ? node.quasis[0]?.value.raw : undefined;
}

function refuseNamespace(file: string, node: Node): void {
  if (node.type !== 'TSModuleDeclaration' || node.declare || node.body?.type !== 'TSModuleBlock') return;
  const declarations = node.body.body.map((item) => ('declaration' in item && item.declaration) || item);
  if (declarations.every(({ type }) => /^TS(Interface|TypeAlias)Declaration$/.test(type))) return;
  throw new ToolcribError('INVALID_SCRIPT', 'A TypeScript namespace that holds code cannot run here.', {
    hint: 'Use a plain object, or move its members to a file of their own.',
    location: { file, line: node.loc!.start.line, column: node.loc!.start.column + 1 },
  });
}

function survey(file: string, program: Node): Survey {
  const found: Survey = {
    esm: false,
    topLevelAwait: false,
    loads: new Set(),
    computedLoads: false,
    importKeywords: [],
    requireNames: [],
    requireShorthands: [],
  };
  const pending = [{ node: program, inFunction: false }];
  for (const { node, inFunction } of pending) {
    refuseNamespace(file, node);
    if (/^(Import|Export\w+|TSImportEquals)Declaration$|^TSExportAssignment$/.test(node.type))
      found.esm = true;
    if (node.type === 'AwaitExpression' || (node.type === 'ForOfStatement' && node.await)) {
      found.topLevelAwait ||= !inFunction;
    }
    if (node.type === 'Import' || (node.type === 'MetaProperty' && node.meta.name === 'import')) {
      found.importKeywords.push(node.start!);
    }
    if (node.type === 'Identifier' && node.name === 'require') found.requireNames.push(node.start!);
    if (isCall(node) && isLoader(node.callee)) {
      const specifier = literalText(node.arguments[0]);
      if (specifier === undefined) found.computedLoads = true;
      else found.loads.add(specifier);
    }
    if (node.type === 'ObjectProperty' && node.shorthand) {
      if (node.key.type === 'Identifier' && node.key.name === 'require')
        found.requireShorthands.push(node.key.end!);
      if (node.value.type === 'AssignmentPattern') pending.push({ node: node.value.right, inFunction });
      continue;
    }
    const isComputed = 'computed' in node && node.computed;
    for (const [key, value] of Object.entries(node)) {
      if (!isComputed && (key === 'key' || key === 'property')) continue;
      for (const child of Array.isArray(value) ? value : [value]) {
        if (typeof child?.type === 'string')
          pending.push({ node: child, inFunction: inFunction || isFunction(node) });
      }
    }
  }
  return found;
}

function overwrite(text: string, offsets: number[], name: string): string {
  return offsets.reduce((result, at) => result.slice(0, at) + name + result.slice(at + name.length), text);
}

/** Moves later columns, so it comes after all that goes by offsets. */
function insert(text: string, offsets: number[], added: string): string {
  const lastFirst = offsets.toSorted((a, b) => b - a);
  return lastFirst.reduce((result, at) => result.slice(0, at) + added + result.slice(at), text);
}

/** Sucrase loses `b` in `export const a = 1, b = 2`, so such names are exported at the end instead. */
function exportListsLast(code: string, { body }: Program): string {
  for (const node of body) {
    const declared = node.type === 'ExportNamedDeclaration' ? node.declaration : undefined;
    if (declared?.type !== 'VariableDeclaration' || declared.declare || declared.declarations.length < 2)
      continue;
    const names = declared.declarations.flatMap(({ id }) => namesIn(id)).map(({ name }) => name);
    code = `${overwrite(code, [node.start!], ' '.repeat('export'.length))}\n;export { ${names.join()} };`;
  }
  return code;
}

/** Sucrase calls an import through `.call`, which some functions lack, such as arktype's. No column moves. */
function withPlainCalls(code: string, source: string): string {
  return code.replace(/(?<![.\w$])(_[\w$]+)\.[\w$]+\.call\(void 0, /g, (call, module: string) =>
    source.includes(`${module}.`) ? call : call.replace('.call(void 0, ', '(').padEnd(call.length),
  );
}

function transformsFor(file: string, esm: boolean): Options['transforms'] {
  return [
    ...(isTypeScript(file) ? (['typescript'] as const) : []),
    ...(/\.[jt]sx$/.test(file) ? (['jsx'] as const) : []),
    ...(esm ? (['imports'] as const) : []),
  ];
}

/** Turns a JavaScript or TypeScript file into the body of a CommonJS module. Every line keeps its number. */
export function compile(file: string, text: string): Compilation {
  const { program } = parseSource(file, text);
  const found = survey(file, program);
  const { esm, topLevelAwait, loads, computedLoads } = found;
  let code = overwrite(text.replace(/^#!/, '//'), found.importKeywords, IMPORT_STAND_IN);
  if (esm) {
    code = exportListsLast(overwrite(code, found.requireNames, REQUIRE_STAND_IN), program);
    code = insert(code, found.requireShorthands, `: ${REQUIRE_STAND_IN}`);
  }
  const transforms = transformsFor(file, esm);
  let mappings: string | undefined;
  try {
    if (transforms.length > 0) {
      const options = {
        filePath: file,
        sourceMapOptions: { compiledFilename: file },
        disableESTransforms: true,
      };
      const result = transform(code, { transforms, ...options });
      [code, mappings] = [withPlainCalls(result.code, text), result.sourceMap?.mappings];
    }
  } catch (error) {
    throw new ToolcribError('INVALID_SCRIPT', messageOf(error));
  }
  // The author's own `require` is renamed, so these are the imports that were left once types were removed.
  const required = esm
    ? [...code.matchAll(/(?<![.\w$])require\((['"])(.+?)\1\)/g)].map((match) => match[2]!)
    : [];
  const imports = [...new Set(required)].filter((specifier) => isImported(text, specifier));
  return {
    module: { file, code, esm, topLevelAwait, imports },
    mappings,
    loads: [...new Set([...imports, ...loads])],
    computedLoads,
  };
}

/** Tells a real import from the same words in a string or a comment. */
function isImported(text: string, specifier: string): boolean {
  const statements = text.matchAll(/\b(?:from\s*|import\s*|import\s+\w+\s*=\s*require\()(['"])(.+?)\1/g);
  return [...statements].some((match) => match[2] === specifier);
}

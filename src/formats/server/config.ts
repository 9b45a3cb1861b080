import path from 'node:path';
import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Node, ParseError } from 'jsonc-parser';
import type { Span } from '../../authoring/findings';
import { tryOr } from '../../base/errors';
import { fieldsOf, isRecord } from '../../base/json';
import { nearest } from '../../base/nearest';
import { isInside } from '../../base/paths';
import { realPathOf, statOf } from '../../base/real-path';
import { hasSourceExtension } from '../../base/source-files';
import { CONFIG_FILE } from '../../model/server';
import { isStringList, isStringRecord } from '../../store/formats';
import { splitDependency } from '../declarations';

export const CONFIG_VERSION = 1;
/** No `/` or `.`, which part a server's name from its tool's. */
const SERVER_NAME = /^[A-Za-z0-9_][\w-]{0,63}$/;

const SORTS = ['file', 'package', 'command'];
const GRANT_LISTS = ['read', 'write', 'net', 'build'];
const PACKAGE_NAME = /^(@[\w-][\w.-]*\/)?\w[\w.-]*$/;
const LARGEST_COUNT = 200;

type Steps = string[];

interface Fault {
  at: Steps;
  message: string;
  /** It is about the name of the field, not its value. */
  onKey?: boolean;
  /** All else works as if the field were not there. */
  harmless?: boolean;
}

export interface ConfigFault extends Span {
  message: string;
  harmless: boolean;
  /** The server that it is in. Any other fault concerns the whole file. */
  server?: string;
}

/** toolcrib.json, as far as it could be read. */
export interface Config {
  include: string[];
  exclude: string[];
  /** `fields` are well formed unless a fault names the server. */
  servers: { name: string; start: number; fields: Record<string, unknown> }[];
  faults: ConfigFault[];
}

function* unknownFields(record: object, known: string[], at: Steps): Generator<Fault> {
  for (const key of Object.keys(record).filter((name) => !known.includes(name))) {
    const meant = key === 'mcpServers' ? 'servers' : nearest(key, known);
    const advice = meant ? `Did you mean "${meant}"?` : `The fields are ${known.join(', ')}.`;
    yield { at: [...at, key], onKey: true, harmless: true, message: `There is no field "${key}". ${advice}` };
  }
}

const isText = (value: unknown): value is string =>
  typeof value === 'string' && value.trim() !== '' && !value.includes('\0');

function fileFault(file: string, root: string): string | undefined {
  const real = realPathOf(path.resolve(root, file));
  if (!real || !statOf(real)?.isFile()) return `There is no file ${file}. Give its path from the workspace.`;
  if (!isInside(real, root)) return `${file} lies outside the workspace. Move it inside, or use "command".`;
  return hasSourceExtension(real) ? undefined : `${file} is not JavaScript or TypeScript. Use "command".`;
}

export function packageFault(declared: string): string | undefined {
  const [name, range] = splitDependency(declared);
  if (PACKAGE_NAME.test(name) && !/[:/\\]|^\./.test(range)) return undefined;
  return '"package" must be a name in the registry, such as "my-server@1.2.0". For local code, use "file".';
}

function* permissionFaults(permissions: unknown, at: Steps): Generator<Fault> {
  if (!isRecord(permissions)) return yield { at, message: '"permissions" must be an object.' };
  yield* unknownFields(permissions, [...GRANT_LISTS, 'run'], at);
  for (const key of GRANT_LISTS.filter((name) => !isStringList(permissions[name] ?? [])))
    yield { at: [...at, key], message: `"${key}" must be a list of text.` };
  if (typeof (permissions.run ?? false) !== 'boolean')
    yield { at: [...at, 'run'], message: '"run" must be true or false.' };
}

function* serverFaults(name: string, server: unknown, root: string): Generator<Fault> {
  const at = ['servers', name];
  const on = (key: string, message: string): Fault => ({ at: [...at, key], message });
  if (!SERVER_NAME.test(name))
    yield { at, onKey: true, message: 'Name a server with up to 64 letters, digits, "_" and "-".' };
  if (!isRecord(server)) return yield { at, message: 'A server must be an object.' };
  const sorts = SORTS.filter((sort) => sort in server);
  if (sorts.length !== 1) {
    const remote = 'url' in server ? ' Toolcrib runs only stdio servers.' : '';
    yield {
      at,
      onKey: true,
      message: `Give ${name} exactly one of "file", "package" and "command".${remote}`,
    };
  }
  yield* unknownFields(server, [...SORTS, 'bin', 'args', 'env', 'permissions'], at);
  for (const key of [...SORTS, 'bin'].filter((field) => field in server && !isText(server[field])))
    yield on(key, `"${key}" must be text.`);
  const { file, package: declared, args = [], env = {}, permissions = {} } = server;
  const [badFile, badPackage] = [
    isText(file) && fileFault(file, root),
    isText(declared) && packageFault(declared),
  ];
  if (badFile) yield on('file', badFile);
  if (badPackage) yield on('package', badPackage);
  if ('bin' in server && declared === undefined) yield on('bin', '"bin" goes only with "package".');
  if (!isStringList(args) || args.some((arg) => arg.includes('\0')))
    yield on('args', '"args" must be a list of text.');
  if (!isStringRecord(env)) yield on('env', '"env" must be an object whose values are text.');
  for (const key of Object.keys(fieldsOf(env)).filter((variable) => !/^[^=\0\s]+$/.test(variable)))
    yield { at: [...at, 'env', key], onKey: true, message: `"${key}" is not a name for a variable.` };
  yield* permissionFaults(permissions, [...at, 'permissions']);
}

const isGlobList = (value: unknown): value is string[] =>
  Array.isArray(value) &&
  value.length <= LARGEST_COUNT &&
  value.every((glob) => isText(glob) && glob.length < 1024);

function* faultsOf(data: unknown, root: string): Generator<Fault> {
  if (!isRecord(data)) return yield { at: [], message: `${CONFIG_FILE} must hold an object.` };
  const { version = CONFIG_VERSION, servers = {} } = data;
  if (version !== CONFIG_VERSION) {
    const isNewer = typeof version === 'number' && version > CONFIG_VERSION;
    const message = isNewer
      ? `Version ${version} needs a newer Toolcrib.`
      : `"version" must be ${CONFIG_VERSION}.`;
    return yield { at: ['version'], message };
  }
  yield* unknownFields(data, ['$schema', 'version', 'include', 'exclude', 'servers'], []);
  for (const key of ['include', 'exclude'].filter((name) => !isGlobList(data[name] ?? [])))
    yield {
      at: [key],
      message: `"${key}" must be a list of up to ${LARGEST_COUNT} globs, such as ["src/**"].`,
    };
  if (!isRecord(servers))
    return yield {
      at: ['servers'],
      message: '"servers" must be an object, with each server under its name.',
    };
  for (const [name, server] of Object.entries(servers)) yield* serverFaults(name, server, root);
}

function spanAt(tree: Node, { at, onKey }: Pick<Fault, 'at' | 'onKey'>): Span {
  const value = findNodeAtLocation(tree, at) ?? tree;
  const { offset, length } = (onKey && value.parent?.children?.[0]) || value;
  return { start: offset, end: offset + length };
}

function* repeatedNames(tree: Node): Generator<ConfigFault> {
  const seen = new Set<unknown>();
  for (const property of findNodeAtLocation(tree, ['servers'])?.children ?? []) {
    if (property.type !== 'property') return;
    const { value, offset: start, length } = property.children![0]!;
    const message = `Two servers are named "${value}". Rename one.`;
    if (seen.has(value)) yield { start, end: start + length, message, harmless: false, server: value };
    seen.add(value);
  }
}

function parse(text: string, root: string): Config {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const data: unknown = tree && getNodeValue(tree);
  const { include, exclude, servers } = fieldsOf(data);
  const faults: ConfigFault[] = errors.slice(0, 1).map(({ error, offset, length }) => {
    const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
    const message = `${CONFIG_FILE} is not valid JSON: ${cause.toLowerCase()}.`;
    return { start: offset, end: offset + length, message, harmless: false };
  });
  if (tree && faults.length === 0) {
    for (const fault of faultsOf(data, root)) {
      const { at, message, harmless = false } = fault;
      faults.push({ ...spanAt(tree, fault), message, harmless, server: at[1] });
    }
    faults.push(...repeatedNames(tree));
  }
  return {
    include: isGlobList(include) ? include : [],
    exclude: isGlobList(exclude) ? exclude : [],
    servers: Object.entries(fieldsOf(servers)).map(([name, fields]) => ({
      name,
      start: spanAt(tree!, { at: ['servers', name], onKey: true }).start,
      fields: fieldsOf(fields),
    })),
    faults,
  };
}

export function unreadableConfig(why: string): Config {
  const fault = { start: 0, end: 0, message: `${CONFIG_FILE} ${why}.`, harmless: false };
  return { include: [], exclude: [], servers: [], faults: [fault] };
}

/** Takes comments and trailing commas, as the editor's own settings do. Never throws. */
export function parseConfig(text: string, root: string): Config {
  return tryOr(() => parse(text, root), undefined) ?? unreadableConfig('is nested too deeply to be read');
}

import path from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import { ToolcribError } from '../../base/errors';
import { manifestIn } from '../../base/installed-packages';
import { fieldsOf } from '../../base/json';
import { isInside } from '../../base/paths';
import { realPathOf } from '../../base/real-path';
import { hasSourceExtension } from '../../base/source-files';
import { CONFIG_FILE } from '../../model/server';
import { isStringList } from '../../store/formats';
import { splitDependency, textOf } from '../declarations';
import { CONFIG_VERSION, packageFault, parseConfig } from './config';

const SDK_IMPORT = /['"]@modelcontextprotocol\/(?:sdk\/server|server)\b/;
const STDIO_START = /^(?![ \t]*(?:\/\/|\*)).*?\b(?:new\s+StdioServerTransport\b|serveStdio\s*\()/m;
const RUNS_A_FILE = /^(node|tsx|ts-node)$/;

/** A server that toolcrib.json could name. */
export interface Candidate {
  name: string;
  fields: { file?: string; package?: string; command?: string; args?: string[]; env?: Record<string, ''> };
}

const portable = (file: string, root: string) => path.relative(root, file).split(path.sep).join('/');
const asName = (text: string) =>
  text
    .replace(/[^\w-]+/g, '-')
    .replace(/^-+|-+$/g, '')
    .slice(0, 60) || 'server';

/** The offset of the line on which this source starts a stdio server of the MCP SDK, if it does. */
export function serverStartIn(text: string): number | undefined {
  return SDK_IMPORT.test(text) ? STDIO_START.exec(text)?.index : undefined;
}

/** Named after the file, or after its package where the file's name says nothing. */
export function sourceCandidate(file: string, root: string): Candidate {
  const stem = path.parse(file).name;
  const project = path.posix.basename(textOf(manifestIn(root)?.name) ?? path.basename(root));
  const name = asName(/^(index|main|server|stdio|cli)$/.test(stem) ? project : stem);
  return { name, fields: { file: portable(file, root) } };
}

/** As `file` or `package` where it can be, since those need no permission to run programs. */
function startOf(command: string, args: string[], root: string): Candidate['fields'] {
  const program = path.basename(command).replace(/\.(cmd|exe)$/i, '');
  const [first = '', ...rest] =
    program === 'npx' && /^(-y|--yes)$/.test(args[0] ?? '') ? args.slice(1) : args;
  if (program === 'npx' && RUNS_A_FILE.test(first)) {
    const inner = startOf(first, rest, root);
    if (inner.file) return inner;
  } else if (program === 'npx' && !first.startsWith('-') && !packageFault(first)) {
    return { package: first, args: rest };
  }
  const file =
    RUNS_A_FILE.test(program) && hasSourceExtension(first) && realPathOf(path.resolve(root, first));
  return file && isInside(file, root) ? { file: portable(file, root), args: rest } : { command, args };
}

function isToolcrib({ package: declared, command }: Candidate['fields']): boolean {
  return /^toolcrib(\.cmd)?$/.test(path.basename(command ?? splitDependency(declared ?? '')[0]));
}

/** The stdio servers in the text of .vscode/mcp.json. Of `env` only the names are taken: the values are often keys. */
export function editorCandidates(text: string, root: string): Candidate[] {
  const fromRoot = (word: string) =>
    word.replace(/\$\{workspaceFolder\}([\\/])?/g, (_all, slash = '') => `.${slash}`);
  return Object.entries(fieldsOf(fieldsOf(parse(text)).servers)).flatMap(([name, server]) => {
    const { type = 'stdio', command, args = [], env } = fieldsOf(server);
    if (type !== 'stdio' || typeof command !== 'string' || !command || !isStringList(args)) return [];
    const { args: rest = [], ...start } = startOf(fromRoot(command), args.map(fromRoot), root);
    const variables = Object.keys(fieldsOf(env)).map((variable) => [variable, ''] as const);
    const fields = {
      ...start,
      ...(rest.length > 0 && { args: rest }),
      ...(variables.length > 0 && { env: Object.fromEntries(variables) }),
    };
    return isToolcrib(fields) ? [] : [{ name: asName(name), fields }];
  });
}

/** The text of toolcrib.json with these servers too. Its comments and layout stay, and no server is replaced. */
export function withServers(text: string, candidates: readonly Candidate[], root: string): string {
  const { servers, faults } = parseConfig(text, root);
  const fault = faults.find(({ harmless, server }) => !harmless && server === undefined);
  if (fault)
    throw new ToolcribError('INVALID_DATA', fault.message, { hint: `Correct ${CONFIG_FILE} first.` });
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  const taken = new Set(servers.map(({ name }) => name));
  let changed = text.trim() ? text : `{\n  "version": ${CONFIG_VERSION}\n}\n`;
  for (const { name: wanted, fields } of candidates) {
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}-${count}`;
    taken.add(name);
    changed = applyEdits(changed, modify(changed, ['servers', name], fields, { formattingOptions }));
  }
  return changed;
}

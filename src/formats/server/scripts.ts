import path from 'node:path';
import { Lines } from '../../authoring/lines';
import { ToolcribError, tryOr } from '../../base/errors';
import { fieldsOf, isRecord } from '../../base/json';
import { realPathOf } from '../../base/real-path';
import type { Script, ServerDefinition } from '../../model/script';
import { CONFIG_FILE, type ServerScript } from '../../model/server';
import { isStringList } from '../../store/formats';
import { blankScript, setAnnotations, setPermissions, splitDependency, textOf } from '../declarations';
import { server as format } from '.';
import type { Config, ConfigFault } from './config';

/** As a server lists it. */
export type ListedTool = { name: string } & Record<string, unknown>;

function definitionOf(name: string, fields: Record<string, unknown>, root: string): ServerDefinition {
  const [file, declared, command] = [fields.file, fields.package, fields.command].map(textOf);
  const given = file && path.resolve(root, file);
  const source = {
    file: given && (realPathOf(given) ?? given),
    package: declared && splitDependency(declared)[0],
    command,
  };
  // No path, so that it is never taken for a script's file. It ends in the name, which labels its folders.
  const stateKey = `server:${JSON.stringify([root, source])}/${name}`;
  return {
    name,
    stateKey,
    ...source,
    bin: textOf(fields.bin),
    args: isStringList(fields.args) ? fields.args : [],
  };
}

/** What a state key says of its server. Undefined for a script's file. */
export function serverOfKey(stateKey: string): { root: string; name: string; source: string } | undefined {
  const [, json, name] = /^server:(.+)\/([^/]*)$/.exec(stateKey) ?? [];
  return tryOr(() => {
    const [root, source] = JSON.parse(json!) as [string, Record<string, string>];
    return { root, name: name!, source: Object.values(source).join(' ') };
  }, undefined);
}

/** `env` declares the variables and gives their defaults. An empty value gives none. */
function environmentOf(env: unknown): Pick<Script, 'environmentSchema'> {
  const properties = Object.entries(fieldsOf(env)).map(([name, value]) => [
    name,
    { type: 'string', ...(value !== '' && { default: value }) },
  ]);
  if (properties.length === 0) return {};
  return { environmentSchema: { type: 'object', properties: Object.fromEntries(properties) } };
}

/** One script for each server as a whole. A broken file with no server gives one that carries its error. */
export function serversIn({ servers, faults }: Config, text: string, root: string): Script[] {
  const [file, lines] = [path.join(root, CONFIG_FILE), new Lines(text)];
  const errorOf = (fault: ConfigFault) => {
    const { line, column } = lines.rangeOf(fault);
    const details = { hint: `Correct ${CONFIG_FILE}.`, location: { file, line, column } };
    return new ToolcribError('INVALID_SCRIPT', fault.message, details).toJSON();
  };
  const serious = faults.filter(({ harmless }) => !harmless);
  const general = serious.find(({ server }) => server === undefined);
  if (general && servers.length === 0)
    return [{ ...blankScript(file, format.name), name: CONFIG_FILE, error: errorOf(general), unread: true }];
  return servers.map(({ name, start, fields }) => {
    const server = definitionOf(name, fields, root);
    const fault = general ?? serious.find((one) => one.server === name);
    const script: Script = {
      ...blankScript(file, format.name, lines.lineOf(start)),
      export: name,
      name,
      description: 'An MCP server. Its tools are listed once it has been started.',
      dependencies: server.package ? Object.fromEntries([splitDependency(fields.package as string)]) : {},
      ...environmentOf(fields.env),
      computed: ['metadata'],
      server,
      ...(fault && { error: errorOf(fault) }),
    };
    setPermissions(script, { ...fieldsOf(fields.permissions), ...(server.command && { run: true }) });
    return script;
  });
}

/** A tool of which only the name is known, given its server or another of that server's tools. */
export function namedTool(known: ServerScript, tool: string): ServerScript {
  const { title: _title, inputSchema: _input, outputSchema: _output, annotations: _hints, ...shared } = known;
  const name = `${known.server.name}/${tool}`;
  return { ...shared, export: name, name, tool, description: '', computed: ['metadata'] };
}

export function listedTool(whole: ServerScript, listed: ListedTool): ServerScript {
  const { inputSchema, outputSchema, annotations } = listed;
  const title = textOf(listed.title) ?? textOf(fieldsOf(annotations).title);
  const script = {
    ...namedTool(whole, listed.name),
    description: textOf(listed.description) ?? '',
    computed: [],
    ...(title && { title }),
    ...(isRecord(inputSchema) && { inputSchema }),
    ...(isRecord(outputSchema) && { outputSchema }),
  };
  setAnnotations(script, annotations);
  return script;
}

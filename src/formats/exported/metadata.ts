import type { Node } from '@babel/types';
import { fieldsOf, isRecord } from '../../base/json';
import type { ReportedMetadata, Script } from '../../model/script';
import { pick, type Value } from '../../syntax/value';
import { refuse, setAnnotations, setDependencies, setPermissions, setSchema, textOf } from '../declarations';

/** The fields of `export const toolcrib`. */
const SETTINGS = ['permissions', 'environment', 'dependencies'];

export function refuseWithoutExecute(script: Script, node?: Node): void {
  const message = `${script.name} has no execute function, so it cannot run here.`;
  refuse(script, message, "Such a tool is answered by the agent's own application or provider.", node);
}

/** Takes the fields that are certain. A guest reports the others. */
export function readSettings(script: Script, settings: Value | undefined): void {
  if (!settings) return;
  const { known } = pick(settings, SETTINGS);
  setSchema(script, 'environmentSchema', known.environment);
  setDependencies(script, known.dependencies);
  setPermissions(script, known.permissions);
  if (!('dependencies' in known)) script.computed.push('dependencies');
}

export function setNames(script: Script, tool: Record<string, unknown>): void {
  script.name = textOf(tool.name) ?? script.name;
  script.description = textOf(tool.description) ?? script.description;
  setAnnotations(script, tool.annotations);
  const title = textOf(tool.title) ?? textOf(fieldsOf(tool.annotations).title);
  if (title && title !== script.name) script.title = title;
}

export function withExportedReport(script: Script, reported: ReportedMetadata): Script {
  const { metadata, schema } = reported;
  const filled = { ...script, computed: script.computed.filter((part) => !(part in reported)) };
  if ('dependencies' in reported) setDependencies(filled, reported.dependencies);
  if (isRecord(metadata)) {
    setNames(filled, metadata);
    setPermissions(filled, metadata.permissions);
    if (Array.isArray(metadata.tools)) filled.reportedTools = metadata.tools;
    if (metadata.canRun === false) refuseWithoutExecute(filled);
  }
  if (isRecord(schema)) {
    setSchema(filled, 'inputSchema', schema.input);
    setSchema(filled, 'outputSchema', schema.output);
    setSchema(filled, 'environmentSchema', schema.environment);
  }
  return filled;
}

import type { Node } from '@babel/types';
import { isRecord } from '../../base/json';
import { stemOf, type MetadataPart, type ReportedMetadata, type Script } from '../../model/script';
import { setAnnotations, setDependencies, setPermissions, setSchema, textOf } from '../declarations';

/** The fields of getMetadata() that a Script holds. It does not matter if another one is computed. */
export const METADATA_FIELDS = ['id', 'name', 'title', 'description', 'manual', 'permissions', 'annotations'];

function setMetadata(script: Script, metadata: unknown): void {
  if (!isRecord(metadata)) return;
  const [title, manual] = [textOf(metadata.name), /^@manual:\/\/(.+)$/.exec(textOf(metadata.manual) ?? '')];
  script.name = textOf(metadata.id) ?? title ?? stemOf(script.file);
  script.description = textOf(metadata.description) ?? '';
  const shown = textOf(metadata.title) ?? title;
  if (shown && shown !== script.name) script.title = shown;
  else delete script.title;
  if (manual) script.manual = manual[1];
  setPermissions(script, metadata.permissions);
  setAnnotations(script, metadata.annotations);
}

/** Whether the result of getSchema() holds `parameters` and `environment`, rather than being a schema. */
export function isSchemaEnvelope(has: (key: string) => boolean): boolean {
  return !has('properties') && (has('parameters') || has('environment'));
}

function setSchemas(script: Script, schema: unknown, node?: Node): void {
  const isEnvelope = isRecord(schema) && isSchemaEnvelope((key) => key in schema);
  setSchema(script, 'inputSchema', isEnvelope ? schema.parameters : schema, node);
  if (isRecord(schema)) setSchema(script, 'environmentSchema', schema.environment, node);
}

export const SET_PART: Record<MetadataPart, (script: Script, json: unknown, node?: Node) => void> = {
  metadata: setMetadata,
  schema: setSchemas,
  dependencies: setDependencies,
};

export function withPromptxReport(script: Script, reported: ReportedMetadata): Script {
  const filled = { ...script, computed: script.computed.filter((part) => !(part in reported)) };
  for (const part of script.computed) if (part in reported) SET_PART[part](filled, reported[part]);
  return filled;
}

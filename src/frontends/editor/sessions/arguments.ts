import * as vscode from 'vscode';
import { roundedNumbersIn } from '../../../base/exact-numbers';
import { isRecord } from '../../../base/json';
import { PANEL_TEXTS } from '../../../protocol/panel';
import type { ToolInfo } from '../../../sessions/backend';
import { translated } from '../services/localized';
import { askText, pick } from '../services/pick';
import { abridged, plain } from '../services/text';

type Values = Record<string, unknown>;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Text is taken as typed, and anything else as JSON. False if the user cancelled. */
async function askOne(tool: string, name: string, schema: unknown, values: Values): Promise<boolean> {
  const { type, description } = isRecord(schema) ? schema : ({} as Values);
  const isText = type === 'string';
  const old = values[name];
  const text = await askText({
    title: plain(`${tool}: ${name}`),
    prompt: typeof description === 'string' ? plain(abridged(description, 300)) : undefined,
    placeHolder: isText || typeof type !== 'string' ? undefined : `${type} (JSON)`,
    value: isText || old === undefined ? (old as string | undefined) : JSON.stringify(old),
    validateInput(value) {
      if (isText || !value) return undefined;
      if (!isJson(value)) return type ? vscode.l10n.t('Write it as JSON.') : undefined;
      const [lost] = roundedNumbersIn(value);
      const { roundedJson } = translated(PANEL_TEXTS);
      return lost && roundedJson.replace('{0}', lost.literal).replace('{1}', lost.rounded);
    },
  });
  if (text === undefined) return false;
  values[name] = isText ? text : isJson(text) ? JSON.parse(text) : text || undefined;
  return true;
}

/** Asks for each required argument, then offers the optional ones. */
export async function askArguments({ name: tool, inputSchema }: ToolInfo): Promise<Values | undefined> {
  const properties = isRecord(inputSchema.properties) ? inputSchema.properties : {};
  const required: unknown[] = Array.isArray(inputSchema.required) ? inputSchema.required : [];
  const names = Object.keys(properties);
  const values: Values = {};
  for (const name of names.filter((candidate) => required.includes(candidate))) {
    if (!(await askOne(tool, name, properties[name], values))) return undefined;
  }
  while (names.some((name) => !required.includes(name))) {
    const rows = names.map((name) => ({
      label: plain(name),
      description: plain(abridged(JSON.stringify(values[name]) ?? '', 80)),
      name,
    }));
    const run = { label: `$(play) ${vscode.l10n.t('Run in the session')}`, name: undefined };
    const chosen = await pick([run, ...rows], undefined, { title: plain(tool) });
    if (!chosen) return undefined;
    if (chosen.name === undefined) break;
    await askOne(tool, chosen.name, properties[chosen.name], values);
  }
  return values;
}

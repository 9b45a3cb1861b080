import { ToolcribError } from '../../base/errors';
import type { ToolInfo } from '../backend';
import { schemaOf } from '../parameters';
import { BASE, GENERIC_TOOLS } from './base';
import { BROWSER } from './browser';
import { FILESYSTEM } from './filesystem';
import type { BuiltInTool, SandboxType } from './sandbox-type';

export const SANDBOX_TYPES: readonly SandboxType[] = [BASE, FILESYSTEM, BROWSER];

export function typeNamed(name: string): SandboxType {
  const type = SANDBOX_TYPES.find((candidate) => candidate.name === name);
  if (type) return type;
  const names = SANDBOX_TYPES.map((known) => known.name).join(', ');
  throw new ToolcribError('NOT_FOUND', `There is no sandbox type "${name}". The types are ${names}.`, {
    hint: 'Ask for one of those.',
  });
}

/** The type that brings a built-in tool. Undefined for any other name. */
export function typeOfTool(name: string): SandboxType | undefined {
  const has = (tools: readonly BuiltInTool[] = []) => tools.some((tool) => tool.name === name);
  return has(GENERIC_TOOLS) ? BASE : SANDBOX_TYPES.find(({ server }) => has(server?.tools));
}

export function infoOf({ name, description, parameters }: BuiltInTool): ToolInfo {
  return { name, description, inputSchema: schemaOf(parameters) };
}

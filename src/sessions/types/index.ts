import { ToolcribError } from '../../base/errors';
import type { ToolInfo } from '../backend';
import { schemaOf } from '../parameters';
import { BASE, GENERIC_TOOLS } from './base';
import { BROWSER } from './browser';
import { FILESYSTEM } from './filesystem';
import type { BuiltInTool, SandboxType } from './sandbox-type';

export const SANDBOX_TYPES: readonly SandboxType[] = [BASE, FILESYSTEM, BROWSER];

export const findType = (name: string): SandboxType | undefined =>
  SANDBOX_TYPES.find((type) => type.name === name);

export function typeNamed(name: string): SandboxType {
  const type = findType(name);
  if (type) return type;
  const names = SANDBOX_TYPES.map((known) => known.name).join(', ');
  throw new ToolcribError('NOT_FOUND', `There is no sandbox type "${name}". The types are ${names}.`, {
    hint: 'Ask for one of those.',
  });
}

export function builtInToolsOf(type: SandboxType | undefined): BuiltInTool[] {
  return [...GENERIC_TOOLS, ...(type?.server?.tools ?? [])];
}

export const findBuiltIn = (type: SandboxType | undefined, name: string): BuiltInTool | undefined =>
  builtInToolsOf(type).find((tool) => tool.name === name);

/** The type that brings a built-in tool. Undefined for any other name. */
export function typeOfTool(name: string): SandboxType | undefined {
  // BASE comes first, and so has the tools that all types share.
  return SANDBOX_TYPES.find((type) => findBuiltIn(type, name));
}

export function infoOf({ name, description, parameters }: BuiltInTool): ToolInfo {
  return { name, description, inputSchema: schemaOf(parameters) };
}

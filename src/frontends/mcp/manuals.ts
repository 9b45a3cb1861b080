import type { Resource } from '@modelcontextprotocol/server';
import { tooLarge } from '../../protocol/frames';
import { manualOf } from '../../catalog/manual';
import type { Script } from '../../model/script';
import { decodeSource } from '../../base/text';
import { FileSnapshot } from '../../store/file-snapshot';
import { realPathOf } from '../../base/real-path';
import { MCP_LIMITS } from './limits';

export interface Manual {
  uri: string;
  file: string;
}

/** @param name what agents know the script by */
export function manualFor(script: Script, name: string): Manual | undefined {
  const file = manualOf(script);
  // A symbolic link could show an agent any file that the user can read.
  const isOwn = file !== undefined && realPathOf(file)?.endsWith('.md');
  return isOwn ? { uri: `manual://${name}`, file } : undefined;
}

/** For the description of its tool. */
export function mentionOf({ uri }: Manual): string {
  return `Its manual is the resource ${uri}.`;
}

export function resourcesOf(tools: { name: string; manual?: Manual }[]): Resource[] {
  return tools.flatMap(({ name, manual }) =>
    manual ? { uri: manual.uri, name, description: `The manual of ${name}`, mimeType: 'text/markdown' } : [],
  );
}

export function manualText(tools: { manual?: Manual }[], uri: string): string | undefined {
  const file = tools.find(({ manual }) => manual?.uri === uri)?.manual?.file;
  const { stats, bytes } = file ? new FileSnapshot(file, MCP_LIMITS.manualBytes) : ({} as FileSnapshot);
  if (stats && stats.size > MCP_LIMITS.manualBytes)
    throw tooLarge('The manual', stats.size, MCP_LIMITS.manualBytes);
  return bytes && decodeSource(bytes);
}

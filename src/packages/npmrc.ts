import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'ini';
import { installFailed } from '../base/errors';
import { decodeSource } from '../base/text';
import { FileSnapshot } from '../store/file-snapshot';

const MAX_NPMRC_BYTES = 1024 * 1024;
export const REGISTRY_KEY = /^(@[^:]+:)?registry$/;
const CREDENTIAL_KEY = /^(\/\/.+:)?(_authToken|_auth|_password|username)$/;
const ROUTE_KEY = /^((https?-)?proxy|no-?proxy|(\/\/.+:)?(ca|cafile)|strict-ssl)$/;
// pnpm unquotes a value once more before it expands `${…}`, so quotes and escapes could hide one.
const NOT_LITERAL = /\$\{|["'\\\s]/;

export interface WorkspaceSettings {
  file: string;
  /** Only the registries and credentials. */
  kept: Record<string, string>;
  ignoredRegistries: Record<string, string>;
  warnings: string[];
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** None where the file is missing. */
export function settingsIn(file: string): Record<string, unknown> {
  const { bytes } = new FileSnapshot(file, MAX_NPMRC_BYTES);
  return bytes ? parse(decodeSource(bytes)) : {};
}

/** The part of a workspace's .npmrc that can neither run code nor read the host's environment. */
export function workspaceSettings(workspace: string): WorkspaceSettings {
  const file = path.join(workspace, '.npmrc');
  const kept: Record<string, string> = {};
  const ignoredRegistries: Record<string, string> = {};
  const warnings: string[] = [];
  for (const [key, value] of Object.entries(settingsIn(file))) {
    const isRegistry = REGISTRY_KEY.test(key);
    if (ROUTE_KEY.test(key)) {
      warnings.push(
        `${key} in ${file} was ignored: a workspace may not choose the proxy or the certificates for your tokens. ` +
          'Put that line in your own ~/.npmrc.',
      );
    }
    if (typeof value !== 'string' || !value || !(isRegistry || CREDENTIAL_KEY.test(key))) continue;
    if (NOT_LITERAL.test(key + value)) {
      if (isRegistry) ignoredRegistries[key] = value;
      warnings.push(
        `${key} in ${file} was ignored: a workspace's settings must be plain text, and \${…} is not expanded there. ` +
          'Put that line in your own ~/.npmrc.',
      );
    } else if (isRegistry && !isWebAddress(value)) {
      throw installFailed(
        `${key} in ${file} is not an http or https address.`,
        'Correct that line, or remove it.',
      );
    } else {
      kept[key] = value;
    }
  }
  return { file, kept, ignoredRegistries, warnings };
}

/**
 * npm's machine-wide settings lie beside the user's Node. pnpm looks beside the running program, which in an
 * editor is another one; and an editor started without a shell may not even have Node on its PATH.
 */
export function machineSettingsFile(env: NodeJS.ProcessEnv): string | undefined {
  if (Object.keys(env).some((name) => /^(npm_config_(globalconfig|prefix)|prefix)$/i.test(name)))
    return undefined;
  const prefixes =
    process.platform === 'win32'
      ? [path.join(env.APPDATA ?? '', 'npm')]
      : [...(env.PATH ?? '').split(':'), '/opt/homebrew/bin', '/usr/local/bin', '/usr/bin']
          .filter((folder) => path.isAbsolute(folder) && fs.existsSync(path.join(folder, 'node')))
          .slice(0, 1)
          .map((folder) => path.dirname(folder));
  return prefixes
    .map((prefix) => path.join(prefix, 'etc', 'npmrc'))
    .find((file) => path.isAbsolute(file) && fs.existsSync(file));
}

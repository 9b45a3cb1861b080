import { installFailed } from '../base/errors';
import { isWebAddress, REGISTRY_KEY, settingsIn, type WorkspaceSettings } from './npmrc';
import { REFERENCE, settingsFiles } from './npmrc-variables';

/** A registry whose address is not known. Its packages must not be asked of another one. */
export interface BlockedRegistry {
  /** `registry` or `@scope:registry`. */
  key: string;
  /** Given to pnpm, which cannot fetch from it. So only an install that needs the registry fails, at any depth. */
  address: string;
  cause: string;
  hint: string;
}

/** The registry lines in effect in the user's own files. */
function ownRegistries(env: NodeJS.ProcessEnv): Map<string, { file: string; value: string }> {
  const lines = settingsFiles(env).flatMap((file) =>
    Object.entries(settingsIn(file))
      .filter(([key]) => REGISTRY_KEY.test(key))
      .map(([key, value]) => [key, { file, value: String(value) }] as const),
  );
  return new Map(lines.reverse());
}

/** The unset `${NAME?}` that leaves a registry line without an address. */
function missingVariable(value: string, env: NodeJS.ProcessEnv): string | undefined {
  let missing: string | undefined;
  const address = value.replace(REFERENCE, (_, name: string) => {
    const text = env[name.replace(/\?$/, '')];
    if (!text && name.endsWith('?')) missing ??= name.slice(0, -1);
    return text ?? /-(.+)/.exec(name)?.[1] ?? '';
  });
  return isWebAddress(address) ? undefined : missing;
}

export function blockedRegistries(workspace: WorkspaceSettings, env: NodeJS.ProcessEnv): BlockedRegistry[] {
  const own = ownRegistries(env);
  const blocked: BlockedRegistry[] = [];
  const block = (key: string, cause: string, hint: string) =>
    blocked.push({ key, address: `blocked://registry-${blocked.length}/`, cause, hint });

  for (const [key, value] of Object.entries(workspace.ignoredRegistries)) {
    // The user's own line for a scope is used instead. Their default registry is not: it may be a public one.
    if (key === 'registry' ? own.get(key)?.value === value : own.has(key)) continue;
    const cause = `${key} in ${workspace.file} was ignored, as a workspace's settings must be plain text without \${…}`;
    const hint = 'Write the address out there, or put that same line in your own ~/.npmrc.';
    // Any package could be of that scope.
    if (key.includes('${')) throw installFailed(`Cannot install: ${cause}.`, hint);
    block(key, cause, hint);
  }
  for (const [key, { file, value }] of own) {
    const name = missingVariable(value, env);
    if (!name || key in workspace.kept || blocked.some((other) => other.key === key)) continue;
    block(
      key,
      `${key} in ${file} is no address, as the variable ${name} is not set`,
      `Set ${name} where Toolcrib or your editor is started.`,
    );
  }
  return blocked;
}

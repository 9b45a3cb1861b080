import os from 'node:os';
import path from 'node:path';
import { installFailed } from '../base/errors';
import { machineSettingsFile, settingsIn } from './npmrc';

/** As npm and pnpm read it: an odd number of backslashes in front makes it plain text. */
export const REFERENCE = /(?<!\\)(?:\\\\)*\$\{([^${}]+)\}/g;
/** pnpm's `${NAME-fallback}` and `${NAME:-fallback}`. */
const HAS_FALLBACK = /[^:-]+:?-.+/;

function settingOf(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return Object.entries(env).findLast(([key, value]) => value && key.toLowerCase() === name)?.[1];
}

function pnpmFolder(env: NodeJS.ProcessEnv, home: string): string {
  if (env.XDG_CONFIG_HOME) return path.join(env.XDG_CONFIG_HOME, 'pnpm');
  if (process.platform === 'darwin') return path.join(home, 'Library', 'Preferences', 'pnpm');
  if (process.platform === 'win32' && env.LOCALAPPDATA) return path.join(env.LOCALAPPDATA, 'pnpm', 'config');
  return path.join(home, '.config', 'pnpm');
}

/** The user's, the machine's and pnpm's own. */
export function settingsFiles(env: NodeJS.ProcessEnv): string[] {
  const home = (process.platform === 'win32' ? env.USERPROFILE : env.HOME) ?? os.homedir();
  const prefix = settingOf(env, 'npm_config_prefix') ?? env.PREFIX;
  const machine =
    settingOf(env, 'npm_config_globalconfig') ??
    (prefix ? path.join(prefix, 'etc', 'npmrc') : machineSettingsFile(env));
  const user = settingOf(env, 'npm_config_userconfig') ?? path.join(home, '.npmrc');
  return [user, ...(machine ? [machine] : []), path.join(pnpmFolder(env, home), 'rc')].map((file) =>
    file.replace(/^~(?=[\\/])/, () => home),
  );
}

/**
 * For one unset `${NAME}`, pnpm drops the whole settings file, and so asks the default registry for private packages.
 * This throws instead. @returns the variables that make pnpm read npm's `${NAME?}`, which it takes for a name
 */
export function variablesForSettings(env: NodeJS.ProcessEnv): Record<string, string> {
  const added: Record<string, string> = {};
  for (const file of settingsFiles(env)) {
    const texts = Object.entries(settingsIn(file)).flatMap((entry) =>
      entry.filter((part) => typeof part === 'string'),
    );
    const names = texts.flatMap((text) => [...text.matchAll(REFERENCE)].map((match) => match[1]!));
    for (const name of names) {
      if (name.endsWith('?')) added[name] = env[name.slice(0, -1)] ?? '';
      else if (env[name] === undefined && !HAS_FALLBACK.test(name)) {
        throw installFailed(
          `Cannot install: ${file} uses the variable ${name}, which is not set.`,
          `Set ${name} where Toolcrib or your editor is started, or write \${${name}?} there if it may be empty.`,
        );
      }
    }
  }
  return added;
}

import path from 'node:path';
import { sandboxUnavailable } from '../base/errors';
import type { FileRules } from '../protocol/guest';
import { LIMITS } from '../base/limits';
import type { SandboxLevel } from '../model/outcome';
import { outermost } from '../base/paths';
import type { Policy } from './policy';

const supported = (...flags: string[]) =>
  flags.filter((flag) => process.allowedNodeEnvironmentFlags.has(flag.split('=')[0]!));

/**
 * Patterns that Node's matcher gets right. It denies `src` when `src-gen` is granted too, so such neighbours
 * become one wildcard. That opens more than was granted, and the guest's guard then checks exactly.
 */
function nodePathPatterns(paths: readonly string[]): string[] {
  const minimal = outermost(paths.map((file) => file.split('*')[0]!));
  const isPrefix = (file: string) =>
    !paths.includes(file) || minimal.some((other) => other !== file && other.startsWith(file));
  const prefixes = minimal.filter(isPrefix);
  return minimal
    .filter((file) => !prefixes.some((prefix) => prefix !== file && file.startsWith(prefix)))
    .map((file) => (prefixes.includes(file) || file === path.sep ? `${file}*` : file));
}

function fileFlags(files: FileRules, aliases: readonly string[]): string[] {
  const write = [...files.write, ...files.ownWrite, ...aliases];
  return [
    ...nodePathPatterns([...write, ...files.read, ...files.ownRead]).map((file) => `--allow-fs-read=${file}`),
    ...nodePathPatterns(write).map((file) => `--allow-fs-write=${file}`),
  ];
}

/** The flags that start a guest under Node's permission model. */
export function nodeFlagsFor(
  level: SandboxLevel,
  policy: Policy,
  files: FileRules,
  aliases: string[],
): string[] {
  // Any flag for V8 makes it refuse the compiled code that Node ships, which slows the start by a third.
  const heapLimit = policy.ownCodeOnly
    ? []
    : [`--max-old-space-size=${policy.memoryMiB ?? LIMITS.memoryMiB}`];
  const basics = ['--no-warnings', ...heapLimit];
  if (policy.debug) return basics;
  const [permission] = supported('--permission', '--experimental-permission');
  if (!permission) {
    throw sandboxUnavailable(`Node ${process.version} has no permission model.`, 'Use Node 20 or later.');
  }
  return [
    permission,
    ...basics,
    ...(policy.run ? ['--allow-child-process'] : []),
    ...(policy.net?.length ? supported('--allow-net') : []),
    // At level os the kernel enforces the file rules, and does so exactly.
    ...(level === 'os'
      ? ['--allow-fs-read=*', '--allow-fs-write=*', ...supported('--allow-worker', '--allow-addons')]
      : [...fileFlags(files, aliases), ...supported('--no-experimental-sqlite')]),
  ];
}

import validRange from 'semver/ranges/valid';

// Capitals are legal in packages as old as JSONStream.
const PACKAGE_NAME = /^(?:@[a-z0-9~][\w.~-]*\/[\w~-][\w.~-]*|[a-z0-9~][\w.~-]*)$/i;
const MAX_NAME_LENGTH = 214;
const TAG = /^[a-z][\w.-]*$/i;
const OTHER_SOURCE = /[:/\\]|^\.|\.(?:tgz|tar|tar\.gz)$/i;
const ALIAS = /^npm:(@?[^@]+)(?:@([^:]*))?$/;

/** Why this cannot be installed from a registry, if it cannot. */
export function dependencyProblem(name: string, range: string): string | undefined {
  if (!PACKAGE_NAME.test(name) || name.length > MAX_NAME_LENGTH || name === 'node_modules') {
    return `${JSON.stringify(name)} is not a valid package name.`;
  }
  const alias = ALIAS.exec(range);
  if (alias) return dependencyProblem(alias[1]!, alias[2] ?? '');
  if (OTHER_SOURCE.test(range)) {
    return `${name} asks for ${JSON.stringify(range)}, but packages come only from a registry, not from git, a file or a URL.`;
  }
  if (validRange(range) !== null || TAG.test(range)) return undefined;
  return `${JSON.stringify(range)} is not a valid version range for ${name}; write one such as "^1.2.0".`;
}

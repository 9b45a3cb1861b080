import type { Fix } from '../../authoring/findings';
import type { Fault, RuleContext } from '../../authoring/rule-context';
import { ToolcribError } from '../../base/errors';
import { isFileSpecifier, packageNameOf, SERVER_ONLY } from '../../base/specifiers';
import { isBuiltinDependency } from '../../formats/declarations';
import { Resolver } from '../../project/resolver';
import { isAbsent } from '../../syntax/value';
import { loadsOf } from '../loads';

export const LOCK_AGAIN: Fix = { title: 'Update toolcrib.lock', edits: [], command: 'toolcrib.lock' };

export const staleFor = (names: string[]): string =>
  `toolcrib.lock is stale for ${names.map((name) => `"${name}"`).join(', ')}. Run \`toolcrib lock\`.`;

/** What the file itself imports from its project. `isWhole`: it imports no other file, which could add more. */
function projectImports(context: RuleContext) {
  const { file, dependencies } = context.script;
  const resolver = new Resolver();
  const imported = new Map<string, { range: string; at: Fault['at']; isTypeOnly?: boolean }>();
  let isWhole = true;
  for (const { specifier, at, isTypeOnly } of loadsOf(context)) {
    if (specifier === undefined || specifier === SERVER_ONLY || isBuiltinDependency(specifier)) continue;
    if (Object.hasOwn(dependencies, packageNameOf(specifier))) continue;
    const found = isFileSpecifier(specifier) ? undefined : resolver.resolve(file, specifier);
    if (found?.kind !== 'package') isWhole = false;
    else if (found.range !== undefined && !imported.has(packageNameOf(found.specifier)))
      imported.set(packageNameOf(found.specifier), { range: found.range, at, isTypeOnly });
  }
  return { imported, isWhole, resolver };
}

export function checkLock(context: RuleContext): void {
  const { script, outline, workspace, report, text } = context;
  if (script.error || script.computed.includes('dependencies')) return;
  const declared = script.dependencies;
  const place = [outline.dependencies, outline.naming].find((value) => !isAbsent(value));
  const at = place?.node ?? { start: 0, end: text.length };
  let locked: Readonly<Record<string, string>> | undefined;
  try {
    locked = workspace.lockedRangesOf?.(script);
  } catch (thrown) {
    const { message, hint } = ToolcribError.from(thrown);
    if (Object.keys(declared).length > 0) report({ code: 'stale-lock', at, message: `${message} ${hint}` });
  }
  if (!locked) return;
  const { imported, isWhole, resolver } = projectImports(context);
  for (const [name, load] of imported) {
    if (load.isTypeOnly || locked[name] === load.range) continue;
    report({ code: 'stale-lock', at: load.at, message: staleFor([name]), fixes: [LOCK_AGAIN] });
  }
  const names = Object.keys({ ...declared, ...(isWhole && locked) }).filter((name) => !imported.has(name));
  const peers = imported.size > 0 ? (workspace.lockedPeersOf?.(script) ?? []) : [];
  const wanted = (name: string) =>
    declared[name] ?? (peers.includes(name) ? resolver.rangeOf(script.file, name) : undefined);
  const differing = names.filter((name) => wanted(name) !== locked[name]);
  if (differing.length > 0)
    report({ code: 'stale-lock', at, message: staleFor(differing), fixes: [LOCK_AGAIN] });
}

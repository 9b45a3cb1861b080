import type { RuleContext } from '../../authoring/rule-context';
import { ToolcribError } from '../../base/errors';
import { isAbsent } from '../../syntax/value';

const LOCK = { title: 'Update toolcrib.lock', edits: [], command: 'toolcrib.lock' };

export function checkLock({ script, outline, surroundings, report, text }: RuleContext): void {
  if (script.error || script.computed.includes('dependencies')) return;
  const declared = script.dependencies;
  const place = [outline.dependencies, outline.naming].find((value) => !isAbsent(value));
  const at = place?.node ?? { start: 0, end: text.length };
  let locked: Readonly<Record<string, string>> | undefined;
  try {
    locked = surroundings.lockedRangesOf?.(script);
  } catch (thrown) {
    const { message, hint } = ToolcribError.from(thrown);
    if (Object.keys(declared).length > 0) report({ code: 'stale-lock', at, message: `${message} ${hint}` });
  }
  if (!locked) return;
  // What a script takes from a package.json is locked too, and is not declared here.
  const names = Object.keys({ ...declared, ...(!outline.usesWorkspacePackages && locked) });
  const differing = names.filter((name) => declared[name] !== locked[name]);
  if (differing.length === 0) return;
  const message = `toolcrib.lock is stale for ${differing.map((name) => `"${name}"`).join(', ')}. Run \`toolcrib lock\`.`;
  report({ code: 'stale-lock', at, message, fixes: [LOCK] });
}

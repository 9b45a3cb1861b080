import type * as t from '@babel/types';
import type { RuleContext } from '../../authoring/rule-context';
import { entriesOf, isContainer, type Value } from '../../syntax/value';

function firstComputed(values: Value[]): t.Node | undefined {
  const pending = new Set(values);
  for (const value of pending) {
    if (value.kind === 'computed') return value.node;
    if (!isContainer(value)) continue;
    if (value.open) return value.node;
    for (const entry of entriesOf(value)) pending.add(entry.value);
  }
  return undefined;
}

export function checkComputed(context: RuleContext): void {
  for (const part of context.script.computed.length > 0 ? context.outline.metadata : []) {
    const at = firstComputed(part);
    // As a pattern, that is a fault with a finding of its own.
    if (!at || at.type === 'RegExpLiteral') continue;
    const message = 'This cannot be read without running the script, so it is not checked while you type.';
    context.report({ code: 'computed-meta', at, message });
  }
}

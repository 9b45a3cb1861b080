import type * as t from '@babel/types';
import { METADATA_FIELDS } from '../../formats/promptx/metadata';
import { fieldOf, isContainer, type Value } from '../../syntax/value';
import { entriesOf, type RuleContext } from '../../authoring/rule-context';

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

function partsOf({ outline }: RuleContext): Value[][] {
  const fields = (owner: Value, names: string[]) => names.map((name) => fieldOf(owner, name));
  if (outline.format === 'promptx') {
    if (outline.bareFunction) return [];
    const { metadata, schema, dependencies } = outline.parts;
    return [metadata.kind === 'primitive' ? [] : fields(metadata, METADATA_FIELDS), [schema], [dependencies]];
  }
  const { meta, section = meta } = outline;
  const general = fields(meta, ['type', 'funcName', 'permissions', 'environment', 'dependencies']);
  return [
    [
      ...general,
      ...fields(section, ['name', 'description', 'deterministic', 'inputJSONSchema', 'outputJSONSchema']),
    ],
  ];
}

export function checkComputed(subject: RuleContext): void {
  for (const part of subject.script.computed.length > 0 ? partsOf(subject) : []) {
    const at = firstComputed(part);
    // As a pattern, that is a fault with a finding of its own.
    if (!at || at.type === 'RegExpLiteral') continue;
    const message = 'This cannot be read without running the script, so it is not checked while you type.';
    subject.report({ code: 'computed-meta', at, message });
  }
}

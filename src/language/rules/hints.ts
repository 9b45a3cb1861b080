import { checkFieldType } from '../../authoring/field-rules';
import type { RuleContext } from '../../authoring/rule-context';
import { ANNOTATION_FIELDS } from '../../formats/declarations';
import { didYouMean, misspelt } from '../../authoring/spelling';
import { fix, replacement } from '../../authoring/writer';
import { kindOf } from '../../kinds';
import type { Grants } from '../../model/grants';
import { fieldOf, isAbsent, keyOf, type Value } from '../../syntax/value';

const DOES = { write: 'write files', net: 'use the network', run: 'start programs' };

/** The grants that contradict each hint. A tool may use the network and still only read. */
const HINTS = [
  { hint: 'readOnlyHint', promised: true, against: ['write', 'run'] },
  { hint: 'openWorldHint', promised: false, against: ['net', 'run'] },
] as const;

function checkFields(context: RuleContext, annotations: Value): void {
  const { report, write } = context;
  if (annotations.kind === 'computed' || isAbsent(annotations)) return;
  if (annotations.kind !== 'object') {
    const message = 'annotations must be an object, such as { readOnlyHint: true }.';
    return report({ code: 'invalid-meta', severity: 'warning', at: annotations.node, message });
  }
  const lenient = {
    ...context,
    report: (fault) => report({ ...fault, severity: 'warning' }),
  } satisfies RuleContext;
  for (const [name, type] of Object.entries(ANNOTATION_FIELDS))
    checkFieldType(lenient, annotations, name, type);
  for (const name of annotations.fields.keys()) {
    if (Object.hasOwn(ANNOTATION_FIELDS, name)) continue;
    const known = Object.keys(ANNOTATION_FIELDS);
    const meant = known.find((one) => one === `${name}Hint`) ?? misspelt(name, known);
    const [at, message] = [keyOf(annotations, name), `Agents are not told of ${name}.${didYouMean(meant)}`];
    if (meant) lenient.report({ code: 'invalid-meta', at, message, fixes: [write.respell(at, meant)] });
  }
}

/** Clients act on these hints, for example by running a tool without asking. */
export function checkHints(context: RuleContext): void {
  const { script, outline, workspace, report } = context;
  if (!kindOf(script).forAgents) return;
  const annotations = fieldOf(outline.naming, 'annotations');
  if (!outline.foreign) checkFields(context, annotations);
  for (const { hint, promised, against } of HINTS) {
    if (script.annotations?.[hint] !== promised) continue;
    const among = (grants: Partial<Grants> = {}) =>
      against.filter((key) => (key === 'run' ? grants.run : grants[key]?.length)).map((key) => DOES[key]);
    const [granted, asked] = [among(workspace.grantsOf(script)), among(script.permissions)];
    if (granted.length + asked.length === 0) continue;
    const [cause, remedy] = granted.length
      ? [`is allowed to ${granted.join(' and ')}`, 'revoke the grant']
      : [`asks to ${asked.join(' and ')}`, 'ask for less'];
    const { node } = fieldOf(annotations, hint);
    const edits = node.type === 'BooleanLiteral' ? [replacement(node, `${!promised}`)] : undefined;
    report({
      code: 'contradicted-hint',
      at: node,
      message: `${hint} is ${promised}, but the tool ${cause}. Correct the hint, or ${remedy}.`,
      fixes: [fix(`Change to ${!promised}`, edits)],
    });
  }
}

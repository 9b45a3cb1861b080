import type * as t from '@babel/types';
import { contains } from '../../authoring/findings';
import type { RuleContext } from '../../authoring/rule-context';
import { didYouMean } from '../../authoring/spelling';
import { fix, replacement } from '../../authoring/writer';
import { nearest } from '../../base/nearest';
import { kindOf } from '../../kinds';
import { dottedName, isCall, isFunction } from '../../syntax/nodes';
import type { SyntaxIndex } from '../../syntax/syntax-index';
import { fieldOf, stringIn, type Container } from '../../syntax/value';
import type { EidosSyntax } from './read';

const CHANGING_MEMBERS =
  /^(?:Date\.now|Math\.random|performance\.now|process\.(?:hrtime|uptime)|Temporal\.Now)$/;
const RANDOM_FUNCTIONS = ['randomUUID', 'randomBytes', 'randomInt', 'getRandomValues'];

/** Each read of the clock or of random numbers. */
function changingValuesIn(index: SyntaxIndex): t.Node[] {
  const members = ['now', 'Now', 'random', 'hrtime', 'uptime']
    .flatMap((name) => index.membersNamed(name))
    .filter((member) => CHANGING_MEMBERS.test(dottedName(member) ?? ''));
  const dates = index.globalsNamed('Date').flatMap((id) => {
    const use = index.parentOf(id);
    const readsClock =
      use?.type === 'NewExpression' ? use.arguments.length === 0 : isCall(use) && use.callee === id;
    return readsClock ? [use!] : [];
  });
  const random = RANDOM_FUNCTIONS.flatMap((name) => [...index.membersNamed(name), ...index.usesOf(name)]);
  const isOwn = (node: t.Node) =>
    node.type === 'Identifier' && !!index.bindingOf(node)?.declaration.type.startsWith('Function');
  return [...members, ...dates, ...random.filter((node) => !isOwn(node))];
}

/** Whether `entry` holds this node, or uses a top-level function that leads to it. */
function isReached(index: SyntaxIndex, entry: t.Function, node: t.Node): boolean {
  const pending = new Set([node]);
  for (const current of pending) {
    if (contains(entry, current)) return true;
    if (!index.closest(current, isFunction)) continue;
    for (const binding of index.topLevel().values()) {
      if (!contains(binding.declaration, current)) continue;
      for (const use of index.referencesTo(binding)) pending.add(use);
    }
  }
  return false;
}

function checkFields({ report, write, script }: RuleContext, { fields }: Container): void {
  const known = Object.keys(kindOf(script).fields);
  const absent = known.filter((name) => !fields.has(name));
  for (const [name, { key }] of fields) {
    if (known.includes(name)) continue;
    const meant = nearest(name, absent);
    const advice = `Its fields are ${known.join(', ')}.`;
    report({
      code: 'invalid-meta',
      severity: 'warning',
      at: key,
      message: `${script.kind} has no field "${name}", so this is ignored.${didYouMean(meant, advice)}`,
      fixes: [write.respell(key, meant)],
    });
  }
}

/** Also for the other kinds that Toolcrib calls by itself, such as validators and triggers. */
export function checkUdf(context: RuleContext, syntax: EidosSyntax): void {
  const { outline, script, index, text, report } = context;
  const kind = kindOf(script);
  if (!kind.sqlFunction && !kind.runsOn) return;
  if (syntax.section?.kind === 'object') checkFields(context, syntax.section);
  const { naming: section, entry } = outline;
  const name = fieldOf(section, 'name');
  const problem = kind.nameProblem?.(stringIn(name) ?? '');
  if (problem) report({ code: 'udf-name', at: name.node, message: `${problem} Choose another name.` });

  if (!entry) return;
  if (entry.async && kind.synchronous) {
    const start = text.indexOf('async', entry.start!);
    const message = `A${kind.noun.slice(1)} cannot be async: SQLite cannot wait for its result. Load packages with a static import.`;
    report({ code: 'udf-async', at: { start, end: start + 'async'.length }, message });
  }
  if (!script.deterministic) return;
  const message =
    'This differs from call to call, but the UDF says it is deterministic, so SQLite may reuse a result.';
  const edits = [replacement(fieldOf(section, 'deterministic').node, 'false')];
  const fixes = [fix('Set deterministic to false', edits)];
  for (const at of changingValuesIn(index))
    if (isReached(index, entry, at)) report({ code: 'udf-not-deterministic', at, message, fixes });
}

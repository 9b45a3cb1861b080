import type { RuleContext } from '../../authoring/rule-context';
import { kindOf } from '../../kinds';
import { DATABASE_GLOBAL } from '../../protocol/eidos';

/** Whatever its format, a script has the database's global only if its kind does. */
export function checkEidosGlobal({ index, script, report }: RuleContext): void {
  const { globals, input, noun } = kindOf(script);
  if (globals.includes(DATABASE_GLOBAL)) return;
  const uses = index.usesOf(DATABASE_GLOBAL).filter((use) => {
    const binding = index.bindingOf(use);
    const statement = binding && index.parentOf(binding.declaration);
    return !binding || (statement?.type === 'VariableDeclaration' && statement.declare);
  });
  const unguarded = uses.filter((use) => index.parentOf(use)?.type !== 'UnaryExpression');
  // A tool that asks `typeof eidos` is written to run both here and in Eidos.
  if (input === 'object' && unguarded.length < uses.length) return;
  const reason =
    input === 'object'
      ? ' here: only an action is given a database. Use an action, or pass the data as parameters.'
      : ': it gets only its arguments. Use an action.';
  const message = `A${noun.slice(1)} has no eidos${reason}`;
  for (const at of unguarded) report({ code: 'unknown-api', at, message });
}

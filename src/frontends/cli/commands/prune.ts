import { forgetState, orphanedScripts, ownerOfState } from '../../../access/script-state';
import { UsageError, type Invocation } from '../invocation';
import { oneLine } from '../text';

const HOW_TO_GO_ON = [
  'A script may only be on another branch. If it has moved, run `toolcrib move OLD NEW`.',
  'To remove this state for good, run `toolcrib prune --state --yes`.',
];

export async function execute(
  invocation: Invocation<{ all?: boolean; state?: boolean; yes?: boolean }>,
): Promise<void> {
  const { all = false, state, yes } = invocation.options;
  if (yes && !state) throw new UsageError('--yes confirms --state.', 'Give both, or neither.');
  const { installer, store } = await invocation.workspace();
  const removed = await installer.prune({ all });
  const found = orphanedScripts(store);
  const owners = found.map(ownerOfState);
  const [forgotten, orphaned] = yes ? [owners, []] : [[], owners];
  if (yes) for (const key of found) await forgetState(store, key);
  const lines = [
    ...(removed.length > 0 ? [`Removed ${removed.join(', ')}.`] : []),
    ...forgotten.map((file) => `Removed the state of ${file}`),
    ...orphaned.map((file) => `State is kept for a script that is gone: ${file}`),
    ...(orphaned.length > 0 ? HOW_TO_GO_ON : []),
  ];
  invocation.output.result(
    { removed, orphaned, forgotten },
    () => lines.map((line) => oneLine(line)).join('\n') || 'There was nothing to remove.',
  );
}

import { EXIT, type ExitCode, type Invocation } from '../invocation';

export async function execute(invocation: Invocation<{ all?: boolean }>): Promise<ExitCode> {
  const { installer } = await invocation.workspace();
  const removed = await installer.prune({ all: invocation.options.all === true });
  invocation.output.result({ removed }, () =>
    removed.length > 0 ? `Removed ${removed.join(', ')}.` : 'There was nothing to remove.',
  );
  return EXIT.ok;
}

import { printGrants } from '../grants';
import type { Invocation } from '../invocation';
import { grantsFrom, type AllowOptions } from '../options';

export async function execute(invocation: Invocation<AllowOptions>): Promise<void> {
  const [typed = ''] = invocation.args;
  const workspace = await invocation.workspace();
  const named = grantsFrom(invocation.options, workspace.root);
  const only = Object.keys(named).length > 0 ? named : undefined;
  printGrants(invocation.output, typed, await workspace.revoke(invocation.target(typed), only));
}

import { printGrants } from '../grants';
import type { Invocation } from '../invocation';
import { grantsFrom, limitsFrom, type AllowOptions, type LimitOptions } from '../options';

export async function execute(
  invocation: Invocation<AllowOptions & LimitOptions & { declared?: boolean }>,
): Promise<void> {
  const { options, output } = invocation;
  const [typed = ''] = invocation.args;
  const target = invocation.target(typed);
  const workspace = await invocation.workspace();
  const request = {
    ...grantsFrom(options, workspace.root),
    ...limitsFrom(options),
    ...(options.declared && { declared: true }),
  };
  const onlyShow = Object.keys(request).length === 0;
  const grants = await (onlyShow ? workspace.grantsOf(target) : workspace.grant(target, request));
  const unconfined = grants.run && (await workspace.doctor()).sandbox === 'process';
  printGrants(output, typed, grants);
  if (unconfined) {
    output.warn('At sandbox level `process`, a program that the script starts is not confined at all.');
  }
}

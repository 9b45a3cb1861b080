import { describeAll, grantRequests, permissionRequests } from '../../../access/setup';
import { shownPath } from '../../../catalog/names';
import { NO_GRANTS } from '../../../model/grants';
import { columns } from '../columns';
import { grantRows, printGrants } from '../grants';
import { EXIT, UsageError, type ExitCode, type Invocation } from '../invocation';
import { grantsFrom, limitsFrom, observerOf, type AllowOptions, type LimitOptions } from '../options';

type GrantInvocation = Invocation<AllowOptions & LimitOptions & { declared?: boolean; all?: boolean }>;

async function warnIfUnconfined(invocation: GrantInvocation): Promise<void> {
  if ((await (await invocation.workspace()).doctor()).sandbox !== 'process') return;
  invocation.output.warn(
    'At sandbox level `process`, a program that the script starts is not confined at all.',
  );
}

async function grantAll(invocation: GrantInvocation): Promise<ExitCode> {
  const { options, output, args } = invocation;
  const workspace = await invocation.workspace();
  const others = { ...grantsFrom(options, workspace.root), ...limitsFrom(options) };
  if (!options.declared || args.length > 0 || Object.keys(others).length > 0) {
    const hint = 'Use `toolcrib grant --all --declared`, or name one script without --all.';
    throw new UsageError('--all goes with --declared, and with no target or other grant.', hint);
  }
  const described = await describeAll(workspace, 'permissions', observerOf(invocation));
  const requests = permissionRequests(workspace, described.scripts);
  const failed = [...described.skipped, ...(await grantRequests(workspace, requests))];
  const granted = requests.filter(({ script }) => !failed.some((other) => other.script === script));
  const scripts = granted.map(({ script: { name, file }, grants }) => ({
    name,
    file: shownPath(file, workspace.root),
    granted: { ...NO_GRANTS, ...grants },
  }));
  const skipped = failed.map(({ script, error }) => ({ name: script.name, error }));
  output.result({ scripts, skipped }, () => {
    const rows = scripts.flatMap(({ name, granted }) => grantRows(granted).map((row) => [name, ...row]));
    if (rows.length === 0) return 'Nothing new was granted.';
    return ['Granted:', ...columns(rows).map((line) => `  ${line}`)].join('\n');
  });
  for (const { name, error } of skipped) output.warn(`${name} was left out: ${error.message} ${error.hint}`);
  if (granted.some(({ grants }) => grants.run)) await warnIfUnconfined(invocation);
  return skipped.length > 0 ? EXIT.failed : EXIT.ok;
}

export async function execute(invocation: GrantInvocation): Promise<ExitCode | void> {
  const { options, output } = invocation;
  if (options.all) return grantAll(invocation);
  const [typed] = invocation.args;
  if (typed === undefined)
    throw new UsageError('Name a script, or use --all --declared.', 'See `toolcrib grant --help`.');
  const target = invocation.target(typed);
  const workspace = await invocation.workspace();
  const request = {
    ...grantsFrom(options, workspace.root),
    ...limitsFrom(options),
    ...(options.declared && { declared: true }),
  };
  const onlyShow = Object.keys(request).length === 0;
  const grants = await (onlyShow ? workspace.grantsOf(target) : workspace.grant(target, request));
  printGrants(output, typed, grants);
  if (grants.run) await warnIfUnconfined(invocation);
}

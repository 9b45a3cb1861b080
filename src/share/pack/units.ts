import { ToolcribError } from '../../base/errors';
import { isInside } from '../../base/paths';
import { shownPath } from '../../catalog/names';
import { kindOf } from '../../kinds';
import type { Observer } from '../../model/outcome';
import { stateKeyOf, type Script } from '../../model/script';
import type { Workspace } from '../../workspace';

/** The chosen tools of one file or server, which share their permissions, variables and packages. */
export type Unit = [Script, ...Script[]];

const NAME_OTHERS = 'Name the tools to pack, and leave this one out.';

/** What a pack holds when no tool is named. A server stands for all its tools. */
export async function packable(workspace: Workspace, observer: Observer = {}): Promise<Script[]> {
  const { catalog, root } = workspace;
  await catalog.list();
  for (const { file, error } of await (await workspace.inquirer()).aboutWorkspace(observer))
    observer.onLog?.({ level: 'warn', message: `${shownPath(file, root)} is left out: ${error.message}` });
  const isOwnTool = (script: Script) =>
    kindOf(script).forAgents && !script.server && isInside(script.file, root);
  const all = [
    ...catalog.current().filter(isOwnTool),
    ...catalog.servers.all().filter(({ server }) => server),
  ];
  if (all.length > 0) return all;
  throw new ToolcribError('NOT_FOUND', 'There are no tools to pack.', {
    hint: '`toolcrib new tool NAME` writes one.',
  });
}

function refuseUnpackable({ name, file, server, error }: Script, root: string): void {
  if (server?.command !== undefined) {
    const message = `Cannot pack ${server.name}: it is a command server, and a pack brings no program but its own.`;
    throw new ToolcribError('INVALID_SCRIPT', message, {
      hint: `Give it as "file" or "package". Or: ${NAME_OTHERS}`,
    });
  }
  if (error) throw ToolcribError.fromInfo({ ...error, message: `Cannot pack ${name}: ${error.message}` });
  if (isInside(file, root)) return;
  throw new ToolcribError(
    'INVALID_SCRIPT',
    `Cannot pack ${name}: ${shownPath(file, root)} lies outside the workspace.`,
    {
      hint: 'Pack it from its own folder, with --workspace.',
    },
  );
}

/** Computed metadata is asked of a guest. No server is started: it may need a key or a grant to start. */
export async function unitsFor(
  workspace: Workspace,
  targets: readonly string[],
  observer: Observer,
): Promise<Unit[]> {
  const { catalog, root } = workspace;
  const [tools, toDescribe] = [[] as Script[], new Set<string>()];
  const take = (script: Script, target: string) => {
    refuseUnpackable(script, root);
    if (script.server) tools.push(script);
    else toDescribe.add(target);
  };
  if (targets.length === 0)
    for (const script of await packable(workspace, observer)) take(script, script.file);
  for (const target of targets) {
    const found = await catalog.resolveAll(target).catch(() => []);
    for (const script of found) take(script, target);
    // Only a guest can tell whether there is such a tool.
    if (found.length === 0) toDescribe.add(target);
  }
  if (toDescribe.size > 0) {
    const { scripts, problems } = await workspace.describeScripts([...toDescribe], observer);
    for (const { file, error } of problems)
      throw ToolcribError.fromInfo({ ...error, message: `Cannot pack ${file}: ${error.message}` });
    tools.unshift(...scripts);
  }
  const units = new Map<string, Unit>();
  for (const tool of tools) units.set(stateKeyOf(tool), [tool, ...(units.get(stateKeyOf(tool)) ?? [])]);
  return [...units.values()].map((unit) => unit.reverse() as Unit);
}

import { MoveLog } from '../../../access/move-log';
import { durationText } from '../../../base/words';
import type { LoggedCall } from '../../../model/logged-call';
import { scriptId } from '../../../model/script';
import type { Workspace } from '../../../workspace';
import { clip, columns } from '../columns';
import { UsageError, type Invocation } from '../invocation';

const SHOWN_TO_PEOPLE = 50;
const LONGEST_PARAMS = 200;

interface Options {
  failed?: boolean;
  limit?: number;
  clear?: boolean;
}

/** A name that no script has may still be in the log: a deleted tool's, a session's, or one that an agent made up. */
async function callsOf(workspace: Workspace, target: string, calls: LoggedCall[]): Promise<LoggedCall[]> {
  try {
    const id = scriptId((await workspace.catalog.resolve(target)).script);
    const moves = new MoveLog(workspace.store);
    // The id of an MCP server's tool begins with that of the server.
    return calls.filter(({ file, export: exported, tool }) =>
      file
        ? `${scriptId({ file: moves.currentPathOf(file), export: exported })}/`.startsWith(`${id}/`)
        : tool === target,
    );
  } catch (thrown) {
    const named = calls.filter(({ tool, file }) => tool === target || file === target);
    if (named.length === 0) throw thrown;
    return named;
  }
}

function rowOf({ at, tool, source, client, params, outcome, omitted }: LoggedCall): string[] {
  return [
    // Swedish dates are written as in ISO 8601, and this gives the local time.
    new Date(at).toLocaleString('sv'),
    tool,
    client ?? source,
    outcome.ok ? 'ok' : outcome.error.code,
    durationText(outcome.durationMs),
    omitted?.includes('params') ? '(too large to keep)' : JSON.stringify(params).slice(0, LONGEST_PARAMS),
  ];
}

export async function execute(invocation: Invocation<Options>): Promise<void> {
  const { args, options, output } = invocation;
  const [target] = args;
  const workspace = await invocation.workspace();
  if (options.clear) {
    if (target !== undefined)
      throw new UsageError("--clear removes all of the workspace's calls.", 'Leave the target out.');
    await workspace.calls.clear();
    return output.result({ calls: [] }, () => 'The call log is cleared.');
  }
  const all = await workspace.calls.list();
  const own = target === undefined ? all : await callsOf(workspace, invocation.target(target), all);
  const wanted = own.filter(({ outcome }) => !options.failed || !outcome.ok);
  const calls = wanted.slice(0, options.limit ?? (output.json ? Infinity : SHOWN_TO_PEOPLE));
  output.result({ calls }, (colors) => {
    if (calls.length === 0) return 'No such calls are logged. Those from agents and the editor appear here.';
    const [head, ...lines] = columns([
      ['TIME', 'TOOL', 'FROM', 'RESULT', 'TOOK', 'PARAMETERS'],
      ...calls.map(rowOf),
    ]).map((line) => clip(line, output.width));
    const left = wanted.length - calls.length;
    return [
      colors.dim(head),
      ...lines.map((line, at) => (calls[at]!.outcome.ok ? line : colors.red(line))),
      ...(left > 0 ? [colors.dim(`${left} more; --limit shows them.`)] : []),
    ].join('\n');
  });
}

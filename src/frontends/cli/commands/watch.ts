import { messageOf } from '../../../base/errors';
import { durationText } from '../../../base/words';
import type { Outcome } from '../../../model/outcome';
import { scriptId, type Script } from '../../../model/script';
import { errorLine } from '../../../sql/error-line';
import { isTrigger, Triggers, type TriggerListener } from '../../../triggers/triggers';
import { ScriptWatcher } from '../../mcp/watcher';
import { UsageError, type Invocation } from '../invocation';
import type { Output } from '../output';
import { oneLine, toJson } from '../text';

const SHOWN_CHARACTERS = 200;

function listenerFor(output: Output, root: string): TriggerListener {
  const summaryOf = (outcome: Outcome) =>
    outcome.ok
      ? `ok in ${durationText(outcome.durationMs)}: ${toJson(outcome.value).slice(0, SHOWN_CHARACTERS)}`
      : `${outcome.error.code}: ${errorLine(outcome.error, root)}`;
  return {
    onWatching: ({ name, cron, files }) => output.note(oneLine(`watching ${name}: ${cron ?? files}`)),
    onProblem: ({ name }, error) => output.warn(`${name} cannot fire. ${errorLine(error, root)}`),
    onLog: ({ name }, { level, message }) => output.log({ level, message: `[${name}] ${message}` }),
    async onFire({ name }, input, run) {
      const outcome = await run();
      const cause = 'file' in input ? `${input.change} ${input.file}` : input.at;
      const line = output.json
        ? toJson({ trigger: name, input, outcome })
        : oneLine(`${name} (${cause}) ${summaryOf(outcome)}`);
      await output.write(`${line}\n`);
    },
  };
}

export async function execute(invocation: Invocation): Promise<void> {
  const { args, output } = invocation;
  const workspace = await invocation.workspace();
  const { catalog, root } = workspace;
  const named: Script[] = [];
  for (const target of args) named.push((await catalog.resolve(invocation.target(target))).script);
  const other = named.find((script) => !isTrigger(script));
  if (other)
    throw new UsageError(`${other.name} is not a trigger.`, 'Run `toolcrib list` to see the triggers.');

  const triggers = new Triggers(workspace, listenerFor(output, root));
  const watcher = new ScriptWatcher(root, ({ changed }) =>
    search(changed).catch((thrown) => output.warn(messageOf(thrown))),
  );
  async function search(changed?: string[]): Promise<void> {
    const startedAt = performance.now();
    const scripts = await (changed ? catalog.listAfter(changed) : catalog.list());
    watcher.follow(
      scripts.map(({ file }) => file),
      changed ? undefined : performance.now() - startedAt,
    );
    await triggers.update(
      named.length > 0
        ? scripts.filter((it) => named.some((one) => scriptId(one) === scriptId(it)))
        : scripts,
    );
  }
  try {
    await search();
    if (!catalog.current().some(isTrigger))
      output.note('There is no trigger yet. `toolcrib new trigger NAME` writes one.');
    await invocation.interrupted();
  } finally {
    watcher.dispose();
    await triggers.close();
  }
}

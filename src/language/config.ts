import path from 'node:path';
import type { Finding, RuleCode } from '../authoring/findings';
import { Lines } from '../authoring/lines';
import type { WorkspaceInfo } from '../authoring/rule-context';
import { tryOr } from '../base/errors';
import { LIMITS } from '../base/limits';
import { readConfig } from '../catalog/server-list';
import { parseConfig } from '../formats/server/config';
import { serversIn } from '../formats/server/scripts';
import type { Script } from '../model/script';
import { CONFIG_FILE } from '../model/server';
import { problemsOf } from '../schema/agents/client-rules';
import { descriptionOf, knownInputOf } from '../schema/agents/definition';
import { FileSnapshot } from '../store/file-snapshot';
import { MAX_FINDINGS_PER_FILE } from './inspect';
import { LOCK_AGAIN, staleFor } from './rules/lock';

function clientProblemsOf(tool: Script): { code: RuleCode; message: string }[] {
  const input = knownInputOf(tool);
  const problems = input ? problemsOf(tool.name, descriptionOf(tool, input), input.schema) : [];
  return problems.map(({ code, message }) => ({ code, message: `${tool.name}: ${message}` }));
}

/**
 * The mistakes in a workspace's toolcrib.json: in this text, or else on disk. What a client would refuse in the
 * `listed` tools of a server is marked at that server.
 */
export function checkConfig(
  given: string | undefined,
  workspace: WorkspaceInfo,
  listed: readonly Script[],
): Finding[] {
  const { root } = workspace;
  const { config, text } =
    given === undefined
      ? readConfig(new FileSnapshot(path.join(root, CONFIG_FILE), LIMITS.sourceBytes), root)
      : { config: parseConfig(given, root), text: given };
  const lines = new Lines(text);
  const inOrder = config.faults.toSorted((a, b) => a.start - b.start).slice(0, MAX_FINDINGS_PER_FILE);
  const findings = inOrder.map((fault): Finding => ({
    file: CONFIG_FILE,
    ...lines.rangeOf(fault),
    severity: fault.harmless ? 'warning' : 'error',
    code: 'invalid-config',
    message: fault.message,
    fixes: [],
  }));
  const placeOf = (name: string) => {
    const { start } = config.servers.find((server) => server.name === name)!;
    return { file: CONFIG_FILE, ...lines.rangeOf({ start, end: start + JSON.stringify(name).length }) };
  };
  for (const script of serversIn(config, text, root)) {
    const name = script.error ? undefined : script.server?.package;
    const locked = name && tryOr(() => workspace.lockedRangesOf?.(script), undefined);
    if (!locked || locked[name] === script.dependencies[name]) continue;
    const stale = { severity: 'error', code: 'stale-lock', message: staleFor([name]) } as const;
    findings.push({ ...placeOf(script.name), ...stale, fixes: [LOCK_AGAIN] });
  }
  const refusals = config.servers.flatMap(({ name }) =>
    listed
      .filter(({ server }) => server?.name === name)
      .flatMap(clientProblemsOf)
      .map((problem): Finding => ({ ...placeOf(name), severity: 'warning', ...problem, fixes: [] })),
  );
  return [...findings, ...refusals].slice(0, MAX_FINDINGS_PER_FILE);
}

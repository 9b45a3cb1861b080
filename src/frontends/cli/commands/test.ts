import fs from 'node:fs';
import path from 'node:path';
import { CASES_SUFFIX } from '../../../catalog/case-files';
import { findCaseFiles } from '../../../cases/discovery';
import { junitReport } from '../../../cases/junit';
import { runCaseFile, type CaseResult } from '../../../cases/run';
import { shownPath } from '../../../catalog/names';
import { cancelled } from '../../../base/errors';
import { causeOfWriteFault, makeFolder } from '../../../store/disk';
import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { locate } from '../locate';
import { callSettingsFrom, type CallOptions } from '../options';
import { displayPath } from '../outcome';
import type { Colors, Output } from '../output';
import { oneLine, plain } from '../text';

type TestInvocation = Invocation<
  CallOptions & {
    update?: boolean;
    record?: boolean;
    live?: boolean;
    junit?: string;
    allowDeclared?: boolean;
  }
>;

function linesOf(result: CaseResult, { green, red, yellow, dim }: Colors): string[] {
  const { ok, updated, name, durationMs, message, file, line, location } = result;
  if (updated) return [`  ${yellow('updated')} ${oneLine(name)}`];
  if (ok) return [`  ${green('ok')} ${oneLine(name)} ${dim(`${durationMs} ms`)}`];
  const place = location ? `${displayPath(location.file)}:${location.line}` : `${oneLine(file)}:${line}`;
  const details = [...plain(message).split('\n'), dim(`at ${place}`)];
  return [`  ${red('FAILED')} ${oneLine(name)}`, ...details.map((detail) => `    ${detail}`)];
}

function reportFor(results: CaseResult[], colors: Colors): string {
  const lines = results.flatMap((result, at) => [
    ...(result.file === results[at - 1]?.file ? [] : [colors.bold(oneLine(result.file))]),
    ...linesOf(result, colors),
  ]);
  const count = (test: (result: CaseResult) => unknown) => results.filter(test).length;
  const updated = count((result) => result.updated);
  const summary = `${count(({ ok }) => ok)} passed, ${count(({ ok }) => !ok)} failed`;
  return [...lines, '', updated > 0 ? `${summary}, ${updated} updated` : summary].join('\n').trimStart();
}

/** False where it could not be written. The results are printed all the same. */
function writeJunit(file: string, results: CaseResult[], output: Output): boolean {
  try {
    makeFolder(path.dirname(path.resolve(file)));
    fs.writeFileSync(file, junitReport(results));
    return true;
  } catch (error) {
    output.log({ level: 'error', message: `Cannot write the JUnit report: ${causeOfWriteFault(error)}` });
    return false;
  }
}

export async function execute(invocation: TestInvocation): Promise<ExitCode> {
  const { options, output, signal } = invocation;
  const workspace = await invocation.workspace();
  const { root } = workspace;
  const targets = invocation.args.map((given) => locate(root, given));
  const { update, allowDeclared, record, live } = options;
  const network = record ? 'record' : live ? 'live' : undefined;
  const settings = { ...callSettingsFrom(invocation, root), update, allowDeclared, network } as const;
  // In a fresh clone, nobody has asked yet for the tools that syntax does not show.
  await workspace.catalog.list();
  await (await workspace.inquirer()).aboutWorkspace(settings);
  const results: CaseResult[] = [];
  for (const caseFile of await findCaseFiles(workspace, targets)) {
    const file = shownPath(caseFile.file, root);
    output.progress({ message: `Running ${file}` });
    for (const result of await runCaseFile(workspace, caseFile, settings)) results.push({ ...result, file });
    if (signal.aborted) throw cancelled();
  }

  const cases = results.map(({ file, name, ok, message }) => ({ file, name, ok, message }));
  const failed = cases.filter(({ ok }) => !ok).length;
  const isWritten = options.junit === undefined || writeJunit(options.junit, results, output);
  output.result({ passed: cases.length - failed, failed, cases }, (colors) => reportFor(results, colors));
  if (cases.length === 0) {
    const message = `No case was found. The cases of greet.tool.js go in greet.tool${CASES_SUFFIX}, beside it.`;
    output.log({ level: 'error', message });
  }
  return cases.length > 0 && failed === 0 && isWritten ? EXIT.ok : EXIT.failed;
}

// Language-model tools with which an agent checks, runs and proves a script that it is writing.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { scriptId, type ScriptKey } from '../../../model/script';
import { caseFileOf } from '../../../cases/save';
import { findCaseFiles } from '../../../cases/discovery';
import { requireApproval } from '../../../access/approval';
import { maskerFor } from '../../../access/masking';
import { runCaseFile } from '../../../cases/run';
import { Checker } from '../../../language/check';
import { summaryOf } from '../../../authoring/findings';
import { ToolcribError } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import { failure, type LogEntry } from '../../../model/outcome';
import { findScript } from '../services/choose-script';
import { realPathOf, saveIfDirty } from '../services/documents';
import { logWriter } from '../services/progress';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { askForApproval } from './approval';
import { offerToAllow } from './offer';

// What is returned goes into a model's context.
const LONGEST_VALUE = 20_000;
const LONGEST_LOG = 4000;
const MOST_LISTED = 100;

interface Request {
  script: string;
  params?: unknown;
  dryRun: boolean;
  signal: AbortSignal;
}

/** The editor does not check a model's input against the schema. */
function requestFrom(input: unknown, signal: AbortSignal): Request {
  const { script, params, dryRun = false } = isRecord(input) ? input : {};
  if (typeof script === 'string' && script !== '' && typeof dryRun === 'boolean')
    return { script, params, dryRun, signal };
  throw new ToolcribError(
    'INVALID_PARAMS',
    '"script" must be a file or a name, and "dryRun" true or false.',
    {
      hint: 'Call it like { "script": "tools/greet.tool.js" }.',
    },
  );
}

/** Also a file that is not yet a script. One from elsewhere on the disk is refused: its text could show in an error. */
async function keyOf({ workspaces }: Services, target: string): Promise<ScriptKey> {
  const [found, other] = new Set(
    workspaces
      .all()
      .map(({ root }) => path.resolve(root, target))
      .filter((file) => path.extname(file) && fs.existsSync(file)),
  );
  const key =
    found && !other
      ? { file: realPathOf(vscode.Uri.file(found)) }
      : (await findScript(workspaces, target)).script;
  if (workspaces.all().includes(workspaces.forFile(key.file))) return key;
  throw new ToolcribError('NOT_FOUND', `${target} is not in the workspace.`, {
    hint: 'Put the script in an open folder.',
  });
}

async function approvedScript(services: Services, { script, signal }: Request): Promise<ScriptRef> {
  services.trust.assert();
  const ref = await findScript(services.workspaces, { script: await keyOf(services, script) });
  if (ref.script.error) throw ToolcribError.fromInfo(ref.script.error);
  await requireApproval(
    ref.workspace,
    ref.script,
    (pending) => askForApproval(ref.workspace, pending),
    signal,
  );
  return ref;
}

function logCollector({ log }: Services, name: string) {
  const write = logWriter(log, name);
  const collected = {
    text: '',
    onLog(entry: LogEntry) {
      write(entry);
      collected.text = `${collected.text}${entry.level}: ${entry.message}\n`.slice(-LONGEST_LOG);
    },
  };
  return collected;
}

async function checkScript(services: Services, { script, signal }: Request): Promise<object> {
  const { file } = await keyOf(services, script);
  const findings = await new Checker(services.workspaces.forFile(file)).check([file], signal);
  return {
    ok: findings.every(({ severity }) => severity !== 'error'),
    findings: findings
      .slice(0, MOST_LISTED)
      .map((finding) => ({ ...summaryOf(finding), fix: finding.fixes[0]?.title })),
  };
}

async function runScript(services: Services, request: Request): Promise<object> {
  const ref = await approvedScript(services, request);
  const { workspace, script } = ref;
  const { params, dryRun, signal } = request;
  const logs = logCollector(services, script.name);
  const masker = await maskerFor(workspace, script);
  const outcome = await services.activity.track(script, () =>
    workspace.calls.track(
      { origin: { source: 'editor', client: 'runScript' }, target: script, params: params ?? {} },
      { dryRun, signal, masker, onLog: logs.onLog },
      (options) => workspace.run(scriptId(script), params, options),
    ),
  );
  if (outcome.denied && !dryRun)
    offerToAllow(ref, outcome.denied).catch((thrown) => services.errors.show(thrown));
  const value = masker.maskValue(outcome.value);
  const json = JSON.stringify(value) ?? '';
  const shown =
    json.length > LONGEST_VALUE
      ? `${json.slice(0, LONGEST_VALUE)}… (cut from ${json.length} characters)`
      : value;
  return { ...outcome, value: shown, logs: logs.text };
}

async function runCases(services: Services, request: Request): Promise<object> {
  const { workspace, script } = await approvedScript(services, request);
  const logs = logCollector(services, script.name);
  const results = [];
  for (const caseFile of await findCaseFiles(workspace, [scriptId(script)])) {
    await saveIfDirty(caseFile.file);
    results.push(...(await runCaseFile(workspace, caseFile, { signal: request.signal, onLog: logs.onLog })));
  }
  request.signal.throwIfAborted();
  if (results.length === 0) {
    const hint = `Write them in ${caseFileOf(workspace, script)}.`;
    throw new ToolcribError('NOT_FOUND', `${script.name} has no saved cases.`, { hint });
  }
  const failed = results.filter(({ ok }) => !ok);
  const failures = failed
    .slice(0, MOST_LISTED)
    .map(({ name, message, location }) => ({ name, message, location }));
  return {
    ok: failed.length === 0,
    passed: results.length - failed.length,
    failed: failed.length,
    failures,
    logs: logs.text,
  };
}

const ACTIONS = { checkScript, runScript, runCases };

/** Answers with JSON. A failure is an answer too, with its hint. */
export async function invoke(
  services: Services,
  action: keyof typeof ACTIONS,
  input: unknown,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  const controller = new AbortController();
  const listener = token.onCancellationRequested(() => controller.abort());
  const answer = await (async () => ACTIONS[action](services, requestFrom(input, controller.signal)))()
    .catch((thrown) => failure(thrown))
    .finally(() => listener.dispose());
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(JSON.stringify(answer))]);
}

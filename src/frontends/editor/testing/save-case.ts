import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import type { Case } from '../../../cases/case';
import { readCases } from '../../../cases/file';
import { runCaseFile } from '../../../cases/run';
import { differingPaths } from '../../../cases/compare';
import { ANY_SUCCESS, caseFileOf, rehearse, saveCase, type Rehearsal } from '../../../cases/save';
import { maskerFor } from '../../../access/masking';
import { judge, type Verdict } from '../../../cases/verdict';
import type { Grants } from '../../../model/grants';
import type { Outcome } from '../../../model/outcome';
import { missingGrants } from '../../../access/grant-rules';
import { confirmIfUnconfined } from '../permissions/consent';
import { allowable } from '../permissions/denial';
import { grantLines, grantsText } from '../permissions/wording';
import { findScript } from '../services/choose-script';
import { saveIfDirty } from '../services/documents';
import { reveal } from '../services/errors';
import { notify } from '../services/notify';
import { askText, pick, pickMany } from '../services/pick';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { completeStep } from '../walkthrough/steps';

export interface SaveRequest {
  /** The script's file, or its `scriptId`. */
  file: string;
  params: unknown;
  outcome: Outcome;
  dryRun?: boolean;
  /** What the run was allowed beyond the stored grants, which are all that a case has. */
  allowed?: Partial<Grants>;
  /** The user did not choose this input, so a failure may be the tool's fault, and not what the case should expect. */
  mayBeFault?: boolean;
}

function askForName({ script }: ScriptRef, taken: string[]): Thenable<string | undefined> {
  let number = taken.length + 1;
  while (taken.includes(`case ${number}`)) number++;
  return askText({
    title: vscode.l10n.t('Save as a case of {0}', script.name),
    prompt: vscode.l10n.t('Name the case after what it shows'),
    value: `case ${number}`,
    validateInput(text) {
      if (text.trim() === '') return vscode.l10n.t('A case needs a name.');
      const message = vscode.l10n.t('This replaces the case of that name.');
      const severity = vscode.InputBoxValidationSeverity.Warning;
      return taken.includes(text.trim()) ? { message, severity } : undefined;
    },
  });
}

/** Whether the case should expect success in place of the failure. Undefined: the user gave up. */
async function shouldSucceed({ outcome, mayBeFault }: SaveRequest): Promise<boolean | undefined> {
  if (outcome.ok || !mayBeFault) return false;
  const choices = [
    {
      label: vscode.l10n.t('It should succeed'),
      detail: vscode.l10n.t('The case fails until the tool is fixed'),
      succeeds: true,
    },
    {
      label: vscode.l10n.t('It should fail as it did'),
      detail: plain(abridged(`${outcome.error.code}: ${outcome.error.message}`, 200)),
      succeeds: false,
    },
  ];
  return (await pick(choices, vscode.l10n.t('This call failed. What should it do?')))?.succeeds;
}

/** Whether the user stored the grants. Undefined: they gave up. */
async function offerGrants(ref: ScriptRef, grants: Partial<Grants>): Promise<boolean | undefined> {
  const { workspace, script } = ref;
  const [always, without] = [vscode.l10n.t('Always Allow'), vscode.l10n.t('Save Without')];
  const list = grantLines(workspace, grants).map(({ text }) => `• ${text}\n`);
  const note = vscode.l10n.t('A case has only what its script is always allowed.');
  const question = plain(vscode.l10n.t('To pass, this case of {0} needs permission to:', script.name));
  const options = { modal: true, detail: plain(`${list.join('')}\n${note}`) };
  const answer = await vscode.window.showWarningMessage(question, options, always, without);
  if (answer === without) return false;
  if (!answer || !(await confirmIfUnconfined(ref, grants))) return undefined;
  await workspace.grant(scriptId(script), grants);
  return true;
}

async function hasEffects({ workspace, script }: ScriptRef): Promise<boolean> {
  const { write, net, run } = await workspace.grantsOf(scriptId(script));
  return write.length > 0 || net.length > 0 || run;
}

/** A second run would write, send or start things twice, so there the user decides. Undefined: they gave up. */
async function mayRunAgain(ref: ScriptRef, dryRun?: boolean): Promise<boolean | undefined> {
  if (dryRun || !(await hasEffects(ref))) return true;
  const without = { label: vscode.l10n.t('Save without running it again'), again: false };
  const { net } = await ref.workspace.grantsOf(scriptId(ref.script));
  const choices =
    net.length > 0
      ? [{ label: vscode.l10n.t('Run it again, and record its HTTP requests'), again: true }, without]
      : [without, { label: vscode.l10n.t('Run it again, to find what differs between runs'), again: true }];
  const placeHolder = vscode.l10n.t('{0} may write, connect or start programs', ref.script.name);
  return (await pick(choices, placeHolder))?.again;
}

async function askWhatToIgnore(paths: string[]): Promise<string[] | undefined> {
  if (paths.length === 0) return [];
  const items = paths.map((place) => ({
    label: place === '$' ? vscode.l10n.t('the whole result') : plain(place),
    picked: place !== '$',
    place,
  }));
  const title = vscode.l10n.t('These differ between two runs. Choose what the case ignores');
  return (await pickMany(items, { title }))?.map(({ place }) => place);
}

interface Trial {
  /** What the call gave when it ran as a case does. Absent where it did not run. */
  second?: Rehearsal;
  /** What the case needs, and the user chose not to grant. */
  lacking?: Partial<Grants>;
}

/** Runs the call as a case, offering each grant that it needs for that. Undefined: the user gave up. */
async function tryCall(ref: ScriptRef, request: SaveRequest): Promise<Trial | undefined> {
  const { workspace, script } = ref;
  const { params, outcome, dryRun, allowed = {} } = request;
  const missing = async (grants: Partial<Grants>) =>
    missingGrants(grants, await workspace.grantsOf(scriptId(script)), workspace.root);
  let lacking = await missing(allowed);
  for (;;) {
    const isGranted = !lacking || (await offerGrants(ref, lacking));
    if (!isGranted) return isGranted === false ? { lacking } : undefined;
    const again = await mayRunAgain(ref, dryRun);
    if (!again) return again === false ? {} : undefined;
    const second = await withProgress(vscode.l10n.t('Trying the case'), (observer) =>
      rehearse(workspace, script, params, { ...observer, dryRun }),
    );
    const tried = second.outcome;
    if (!tried.ok && tried.error.code === 'CANCELLED') return undefined;
    // What the first run was refused too is part of what the case expects.
    const denied = tried.denied?.filter(
      (denial) => !outcome.denied?.some((met) => isDeepStrictEqual(met, denial)),
    );
    lacking = await missing(allowable(workspace, { ...tried, denied }, dryRun));
    if (!lacking) return { second };
  }
}

/** Whether the case passes as it was saved. Undefined where that is not known. */
async function verdictOn(
  ref: ScriptRef,
  file: string,
  saved: Case,
  second: Outcome,
): Promise<Verdict | undefined> {
  const { workspace, script } = ref;
  // The cases before it may fill the storage, so they run too where that does no harm.
  if (readCases(file)[0]?.name !== saved.name && !(await hasEffects(ref))) {
    const [result] = await withProgress(vscode.l10n.t('Trying the case'), (observer) =>
      runCaseFile(workspace, { file, scripts: [script] }, { ...observer, only: [saved.name] }),
    );
    return result;
  }
  return judge(saved, second, {
    places: { workspace: workspace.root },
    masker: await maskerFor(workspace, script, saved),
  });
}

/** Why the saved case fails, if it is known to. */
async function troubleWith(
  ref: ScriptRef,
  file: string,
  saved: Case,
  { second, lacking }: Trial,
): Promise<string | undefined> {
  if (lacking) return vscode.l10n.t('It needs permission to {0}.', grantsText(ref.workspace, lacking));
  if (second?.fault) return second.fault;
  const verdict = second && (await verdictOn(ref, file, saved, second.outcome));
  return verdict?.ok === false ? verdict.message : undefined;
}

/** Undefined: the user gave up. */
export async function askAndSave(
  { workspaces, trust, errors }: Services,
  request: SaveRequest,
): Promise<{ file: string } | undefined> {
  if (!trust.check()) return undefined;
  const { params, dryRun } = request;
  const ref = await findScript(workspaces, request.file);
  const { workspace, script } = ref;
  const file = caseFileOf(workspace, script);
  await saveIfDirty(file);
  const taken = readCases(file).map((saved) => saved.name);
  const isFault = await shouldSucceed(request);
  if (isFault === undefined) return undefined;
  const name = (await askForName(ref, taken))?.trim();
  const trial: Trial | '' | undefined = name && (isFault ? {} : await tryCall(ref, request));
  if (!name || !trial) return undefined;
  let { outcome } = request;
  let { second } = trial;
  // A second run that ended otherwise than the first is not the run that the user chose to keep.
  const rehearsal = second?.outcome.ok === outcome.ok ? second : undefined;
  if (rehearsal?.recording?.exchanges?.length) {
    // The case will get the recorded answers, so it expects what they gave, and is tried on them.
    outcome = rehearsal.outcome;
    second = await withProgress(vscode.l10n.t('Trying the case'), (observer) =>
      rehearse(workspace, script, params, observer, rehearsal),
    );
  }
  const ignore = await askWhatToIgnore(
    outcome.ok && second?.outcome.ok ? differingPaths(outcome.value, second.outcome.value) : [],
  );
  if (!ignore) return undefined;
  await saveCase(workspace, script, {
    name,
    params,
    outcome,
    dryRun,
    ignore,
    rehearsal,
    ...(isFault && ANY_SUCCESS),
  });
  completeStep('hasCase');

  const saved = readCases(file).find((item) => item.name === name);
  const trouble = saved && (await troubleWith(ref, file, saved, { ...trial, second }));
  const open = {
    title: vscode.l10n.t('Open Case'),
    run: () => reveal({ file, line: saved?.line ?? 1, column: 1 }),
  };
  const text = trouble
    ? vscode.l10n.t('Saved "{0}", but it fails when run afresh: {1}', name, abridged(trouble, 400))
    : vscode.l10n.t('Saved "{0}" in {1}.', name, path.basename(file));
  notify(trouble ? 'warning' : 'info', text, open).catch((thrown) => errors.show(thrown));
  return { file };
}

import fs from 'node:fs';
import { maskerFor } from '../access/masking';
import { ToolcribError } from '../base/errors';
import type { Masker } from '../model/masker';
import type { Outcome } from '../model/outcome';
import type { RunOptions } from '../model/run-options';
import { scriptId, type Script } from '../model/script';
import { isSecretVariable } from '../model/variables';
import type { Case, CaseParts } from './case';
import { caseFilesOf } from '../catalog/case-files';
import { withScripts } from './discovery';
import { editCases, readCases } from './file';
import { inFreshScope } from './fresh-scope';
import { collapse } from './placeholders';
import { saveRecordings, type CaseRecording } from './recording/file';
import { Player, Recorder } from './recording/recorder';
import { faultOf, isWhole, warnOfServers } from './recording/recordings';
import { Redactor } from './recording/redactor';
import { expectedError, recorded, secretPaths } from './verdict';

export interface Rehearsal {
  outcome: Outcome;
  /** Absent where its requests could not be kept. */
  recording?: Omit<CaseRecording, 'name'>;
  /** Why its requests could not be recorded or replayed. */
  fault?: string;
  /** Knows the credentials that the requests showed. */
  masker: Masker;
}

export interface NewCase extends Pick<Case, 'name' | 'params' | 'dryRun' | 'env' | 'ignore'> {
  outcome: Outcome;
  /** From the run that gave the outcome. */
  rehearsal?: Rehearsal;
}

/** For a call that fails today and should not: its case passes on any success. */
export const ANY_SUCCESS: Pick<NewCase, 'outcome' | 'ignore'> = {
  outcome: { ok: true, value: null, durationMs: 0 },
  ignore: ['$'],
};

/** The file that a new case of this script goes into. */
export function caseFileOf({ catalog }: CaseParts, script: Script): string {
  const [own, full, short] = caseFilesOf(script);
  const siblings = catalog.savedIn(script.file).filter((other) => other.export !== script.export);
  if (own && (script.server || siblings.length > 0 || fs.existsSync(own))) return own;
  const hasShort = !fs.existsSync(full) && fs.existsSync(short);
  const others = catalog.current().filter(({ file }) => file !== script.file);
  const owners = withScripts(short, [script, ...others]).scripts;
  return hasShort && owners.length === 1 && owners[0] === script ? short : full;
}

/** Runs a call as its case will be run, and records its requests. Given an earlier rehearsal, it replays that. */
export async function rehearse(
  parts: CaseParts,
  script: Script,
  params: unknown,
  options: RunOptions,
  earlier?: Rehearsal,
): Promise<Rehearsal> {
  const masker = earlier?.masker ?? (await maskerFor(parts, script, { params }));
  const redactor = new Redactor(masker);
  const traffic = earlier ? new Player(redactor, {}, earlier.recording) : new Recorder(redactor);
  const outcome = await inFreshScope(parts, (scope) =>
    parts.run(scriptId(script), params, { ...options, masker, scope: { ...scope, traffic } }),
  );
  warnOfServers(traffic, 'This case', options);
  const recording = isWhole(traffic, outcome) ? traffic.recording() : undefined;
  return { outcome, masker, fault: faultOf(traffic), recording };
}

/** Adds a case that expects this outcome, in place of any of that name. Secrets are left out. */
export async function saveCase(parts: CaseParts, script: Script, given: NewCase): Promise<{ file: string }> {
  const { name, outcome, dryRun, ignore } = given;
  const places = { workspace: parts.root };
  const masker = given.rehearsal?.masker ?? (await maskerFor(parts, script, given));
  const known = parts.known(script);
  const env = Object.entries(given.env ?? {}).filter(([key]) => !isSecretVariable(key, known));
  const [exposed] = secretPaths(
    { params: given.params, env: Object.fromEntries(env), name },
    await maskerFor(parts, script, given),
  );
  if (exposed) {
    const message = `${exposed} holds a secret, and a case file is for committing.`;
    throw new ToolcribError('INVALID_PARAMS', message, {
      hint: 'Have the script read the secret from its environment, and save that run. If it is no secret, give it `writeOnly: false`.',
    });
  }
  // Whoever saves a failed run means to expect that failure, whatever its code.
  const fields = outcome.ok
    ? recorded({ ignore }, outcome, { places, masker })
    : { expect: expectedError(outcome.error.code, outcome.error.message, { places, masker }) };
  const saved: Case = {
    name,
    params: collapse(given.params, places),
    ...(dryRun && { dryRun }),
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
    ...fields,
  };
  const file = caseFileOf(parts, script);
  await editCases(parts.store, file, (cases) => {
    const index = cases.findIndex((item) => item.name === name);
    return [{ at: [index < 0 ? cases.length : index], value: saved }];
  });
  const { recording } = given.rehearsal ?? {};
  const names = readCases(file).map((item) => item.name);
  await saveRecordings(parts.store, file, names, [recording ? { name, ...recording } : { name, live: true }]);
  return { file };
}

import type { ErrorInfo } from '../../../base/errors';
import type { Remedy, Run, ShownRun } from '../../../protocol/panel';
import { allowable } from '../permissions/denial';
import { denialText, grantsText } from '../permissions/wording';
import { shortPath } from '../services/choose-script';
import type { ScriptRef } from '../services/workspaces';

/** The editor's way to do what the error's hint says. */
function remedyFor({ code, hint }: ErrorInfo): Remedy | undefined {
  if (code === 'MISSING_ENV_VAR') return 'variables';
  if (code === 'TIMEOUT' || code === 'OUT_OF_MEMORY' || hint.includes('--allow-build')) return 'permissions';
  return code === 'INSTALL_FAILED' ? 'reinstall' : undefined;
}

/** A run, with what the panel needs to explain it and to offer the next step. */
export function shownRun({ workspace }: ScriptRef, run: Run): ShownRun {
  const { outcome } = run;
  const error = outcome.ok ? undefined : outcome.error;
  const location = error?.location;
  return {
    ...run,
    place: location && `${shortPath(workspace, location.file)}:${location.line}`,
    remedy: error && remedyFor(error),
    denials: (outcome.denied ?? []).map((denial) => denialText(workspace, denial)),
    allows: grantsText(workspace, allowable(workspace, outcome, run.dryRun)) || undefined,
    canSave: !run.masked && !run.omitted && error?.code !== 'CANCELLED',
  };
}

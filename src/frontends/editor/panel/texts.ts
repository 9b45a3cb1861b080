import * as vscode from 'vscode';
import { roundedNumbersIn } from '../../../base/exact-numbers';
import type { PanelTexts } from '../../../protocol/panel';

/** What the JSON view would say of a number that is rounded, for JSON that is typed into a prompt. */
export function roundingProblem(json: string): string | undefined {
  const [lost] = roundedNumbersIn(json);
  return (
    lost &&
    vscode.l10n.t(
      '{0} would become {1}. Put it in quotes, and have the tool take text.',
      lost.literal,
      lost.rounded,
    )
  );
}

/** A webview cannot translate, so it is handed its texts. It fills in each `{0}` itself. */
export function panelTexts(): PanelTexts {
  return {
    input: vscode.l10n.t('Input'),
    form: vscode.l10n.t('Form'),
    json: vscode.l10n.t('JSON'),
    parametersAsJson: vscode.l10n.t('Parameters as JSON'),
    jsonHelp: vscode.l10n.t('Ctrl+Space suggests. Ctrl+Enter runs.'),
    suggestions: vscode.l10n.t('Suggestions'),
    problemAt: vscode.l10n.t('Line {0}: {1}'),
    fixJson: vscode.l10n.t('Correct the JSON first.'),
    noParameters: vscode.l10n.t('This tool declares no parameters.'),
    required: vscode.l10n.t('required'),
    notSet: vscode.l10n.t('not set'),
    default: vscode.l10n.t('{0} (default)'),
    variant: vscode.l10n.t('Kind of {0}'),
    option: vscode.l10n.t('Option {0}'),
    browse: vscode.l10n.t('Pick a path for {0}'),
    moreLines: vscode.l10n.t('Shift+Enter adds a line'),
    addItem: vscode.l10n.t('Add Item'),
    remove: vscode.l10n.t('Remove {0}'),
    notJson: vscode.l10n.t('Not JSON, so it is sent as text.'),
    roundedField: vscode.l10n.t('As a number, {0} would become {1}, so this is sent as text.'),
    roundedJson: vscode.l10n.t('{0} would become {1}. Put it in quotes, and have the tool take text.'),
    anyJson: vscode.l10n.t('JSON or text'),
    run: vscode.l10n.t('Run'),
    debug: vscode.l10n.t('Debug'),
    cancel: vscode.l10n.t('Cancel'),
    dryRun: vscode.l10n.t('Dry run'),
    dryRunHelp: vscode.l10n.t('No writing, network or programs. Bridges use their mocks.'),
    runOnSave: vscode.l10n.t('Run on save'),
    running: vscode.l10n.t('Running…'),
    openScript: vscode.l10n.t('Open Script'),
    result: vscode.l10n.t('Result'),
    succeeded: vscode.l10n.t('Succeeded in {0}'),
    failed: vscode.l10n.t('{0} after {1}'),
    sandbox: vscode.l10n.t('Sandbox: {0}'),
    saveCase: vscode.l10n.t('Save as Case'),
    openResult: vscode.l10n.t('Open in Editor'),
    omitted: vscode.l10n.t('The result was too large for the history.'),
    tree: vscode.l10n.t('Tree'),
    table: vscode.l10n.t('Table'),
    text: vscode.l10n.t('Text'),
    image: vscode.l10n.t('Image'),
    showMore: vscode.l10n.t('Show more ({0} left)'),
    cutShort: vscode.l10n.t('Open it in the editor to see the rest.'),
    denied: vscode.l10n.t('The sandbox did not let it:'),
    allows: vscode.l10n.t('Allowing lets it: {0}'),
    allowOnce: vscode.l10n.t('Allow and Run Again'),
    allowMore: vscode.l10n.t('More Choices…'),
    variables: vscode.l10n.t('Set Variable…'),
    permissions: vscode.l10n.t('Manage Permissions…'),
    reinstall: vscode.l10n.t('Reinstall Packages'),
    logs: vscode.l10n.t('Logs'),
    dropped: vscode.l10n.t('{0} earlier entries were dropped. The last 1 MiB is kept.'),
    history: vscode.l10n.t('History'),
    rerun: vscode.l10n.t('Rerun the call of {0}'),
    select: vscode.l10n.t('Select the call of {0}'),
    compare: vscode.l10n.t('Compare'),
    compareHelp: vscode.l10n.t('Select two runs to compare.'),
    clearHistory: vscode.l10n.t('Clear History'),
    setup: vscode.l10n.t('Variables and Permissions'),
    change: vscode.l10n.t('Change {0}'),
    noGrants: vscode.l10n.t('It has been granted nothing.'),
  };
}

import * as vscode from 'vscode';
import type { SandboxReport as Report } from '../../../sandbox/level';
import type { Services } from '../services/services';

/** The sandbox level in the status bar, once there is a script, and Check Sandbox. */
export function activate(services: Services): vscode.StatusBarItem {
  const item = services.own(
    vscode.window.createStatusBarItem('toolcrib.sandbox', vscode.StatusBarAlignment.Left),
  );
  const probeSandbox = async (afresh: boolean) =>
    (await import('../../../sandbox/level')).probeSandbox(services.store.home, { afresh });
  item.name = vscode.l10n.t('Toolcrib Sandbox');
  item.command = 'toolcrib.checkSandbox';

  // The probe starts a process, which a project without scripts has no use for.
  const waiting = services.own(
    services.workspaces.onDidChangeScripts(() => {
      if (services.workspaces.scripts().length === 0) return;
      waiting.dispose();
      probeSandbox(false).then(
        (report) => showLevel(item, report),
        (thrown) => {
          services.errors.record(thrown);
          item.text = `$(error) ${vscode.l10n.t('Sandbox unavailable')}`;
          item.show();
        },
      );
    }),
  );

  services.command('toolcrib.checkSandbox', async () => {
    const report = await probeSandbox(true);
    showLevel(item, report);
    const detail = [
      explanationOf(report),
      report.reason,
      report.hint,
      `Node ${report.node}, ${report.platform}`,
    ];
    const show = report.sandbox === 'os' ? 'showInformationMessage' : 'showWarningMessage';
    const walls = { title: vscode.l10n.t('Try Each Wall') };
    const close = { title: vscode.l10n.t('OK'), isCloseAffordance: true };
    const options = { modal: true, detail: detail.filter(Boolean).join('\n\n') };
    if ((await vscode.window[show](levelText(report), options, walls, close)) === walls)
      await showWalls(report);
  });
  return item;
}

async function showWalls(report: Report): Promise<void> {
  const { checkWalls, wallsReport } = await import('../../../walls/check');
  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: vscode.l10n.t('Trying each wall…'),
  };
  const content = wallsReport(report, await vscode.window.withProgress(progress, () => checkWalls()));
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}

function levelText({ sandbox }: Report): string {
  return vscode.l10n.t('Sandbox: {0}', sandbox);
}

function explanationOf({ sandbox, mechanism }: Report): string {
  return sandbox === 'os'
    ? vscode.l10n.t('The operating system confines every script ({0}).', mechanism)
    : vscode.l10n.t('Only Node confines scripts here. That stops accidents, not a determined script.');
}

function showLevel(item: vscode.StatusBarItem, report: Report): void {
  item.text = `$(${report.sandbox === 'os' ? 'shield' : 'warning'}) ${levelText(report)}`;
  item.tooltip = `Toolcrib: ${explanationOf(report)}`;
  item.show();
}

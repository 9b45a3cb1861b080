import { findSessions } from '../../../src/sessions/control/client';
import { panelOf } from '../support/run-screens';
import { eventually } from '../support/until';

/** What a user does in the Sessions view of one window. */
export function stepsIn(editor) {
  const row = (label) => editor.treeRow('Sessions', label);
  // A row's buttons show only under the mouse, and rows move as the view updates.
  const click = (label, button) =>
    eventually(async () => {
      await row(label).hover();
      await row(label).getByRole('button', { name: button, exact: true }).click({ timeout: 3000 });
    });

  async function beginConnecting(place) {
    await editor.palette('Toolcrib: Connect Session');
    await editor.choose(place);
  }

  async function acceptTypes() {
    await editor.choice('filesystem').waitFor();
    await editor.press('OK');
  }

  /** Without a token, the session is on this machine. */
  async function connect(name, token?) {
    await beginConnecting(token ? 'On the remote service' : 'On this machine');
    if (token) {
      const prompt = editor.page.locator('.quick-input-widget:visible');
      await prompt.filter({ hasText: /The token of|A name for the session/ }).waitFor();
      if (/The token of/.test(await prompt.innerText())) await editor.answer('The token of', token);
    }
    await editor.answer('A name for the session', name);
    await acceptTypes();
    if (!token) await editor.answer('The hosts that it may reach', 'localhost:3000');
    await row(name).waitFor();
  }

  async function openForm(session, tool) {
    await click(session, 'Run Tool in Session');
    await editor.choose(tool);
    return panelOf(editor, tool);
  }

  /** Runs a command, and waits for `printed` in the result. */
  async function runCommand(session, command, printed = 'Succeeded') {
    const form = await openForm(session, 'run_shell_command');
    await form.getByRole('textbox', { name: 'command' }).fill(command);
    await editor.press('Run', form);
    await form.getByRole('region', { name: 'Result' }).filter({ hasText: printed }).waitFor();
  }

  async function release(name) {
    await click(name, 'Release Session');
    await editor.press('Release', editor.dialog);
    await row(name).waitFor({ state: 'detached' });
  }

  /** For `afterEach`. */
  async function tidy(test) {
    await editor.tidy(test);
    await editor.palette('View: Close All Editors');
    for (const { sandboxes } of await findSessions(editor.home))
      await Promise.all(sandboxes.map((sandbox) => sandbox.release()));
    await row('Files').first().waitFor({ state: 'detached' });
  }

  return { row, click, beginConnecting, acceptTypes, connect, openForm, runCommand, release, tidy };
}

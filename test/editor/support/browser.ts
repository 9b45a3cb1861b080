// For *.browser.ts files: the packaged extension in a real editor, driven as a user would.
import path from 'node:path';
import { contributes } from '../../../package.json';
import { ROOT } from '../../../scripts/setup/commands';
import { makeFolder } from '../../support/folders';
import { launchCodeServer } from './code-server';
import { until } from './until';

const RESULTS = path.join(ROOT, 'test-results');
const BOTH_THEMES = Boolean(process.env.TOOLCRIB_TEST_BOTH_THEMES);
const exactly = (text) => new RegExp(`^\\s*${text.replace(/\W/g, '\\$&')}\\s*$`);

// Following the browser's colour scheme lets a screenshot change theme without closing what is open.
const THEMES = {
  'window.autoDetectColorScheme': true,
  'workbench.preferredDarkColorTheme': 'Dark Modern',
  'workbench.preferredLightColorTheme': 'Light Modern',
};

// The editor moves the focus on timers of its own, which would close a prompt that a test has just opened.
const STEADY_PROMPTS = { 'workbench.quickOpen.closeOnFocusLost': false };

// A notification hides itself after some seconds unless the mouse is over it, and a busy machine may click later.
const KEEP_QUESTIONS = `setInterval(() => {
  for (const button of document.querySelectorAll('.notification-toast-container .monaco-button'))
    button.closest('.notification-toast-container').dispatchEvent(new MouseEvent('mouseover'));
}, 1000)`;

const DECLARED = Object.assign({}, ...[contributes.configuration].flat().map(({ properties }) => properties));

/** A remote window takes these from its machine's file. From the user's, it keeps or drops them by a race at start. */
const isOfMachine = ([name]) => DECLARED[name]?.scope === 'machine';

class Editor {
  constructor(root, { page, home, profile, stop }) {
    Object.assign(this, { root, page, home, profile, stop });
    this.input = page.locator('.quick-input-box input');
    this.dialog = page.locator('.monaco-dialog-box');
  }

  /** A row of the open quick pick, by its whole label. */
  choice(label) {
    return this.page
      .locator('.quick-input-list .label-name')
      .filter({ hasText: exactly(label) })
      .first();
  }

  /** Finds and clicks in one step: a list that is being filtered gives a row's element to another item. */
  #tryToChoose(label) {
    return this.page.evaluate((wanted) => {
      const labels = [...document.querySelectorAll('.quick-input-list .label-name')];
      const found = labels.find((each) => each.checkVisibility() && each.textContent.trim() === wanted);
      found?.click();
      return Boolean(found);
    }, label);
  }

  async choose(label) {
    await until(`"${label}" in a quick pick`, () => this.#tryToChoose(label));
  }

  /** Focuses and types in one step: between two, an editor or a view that is opening could take the focus. */
  #type(text) {
    return this.input.evaluate((input, typed) => {
      input.focus();
      input.select();
      return document.activeElement === input && document.execCommand('insertText', false, typed);
    }, text);
  }

  /** Presses a key in the prompt, in one step for the same reason. */
  #pressKey(key, keyCode) {
    return this.input.evaluate(
      (input, init) => {
        input.focus();
        for (const type of ['keydown', 'keyup']) input.dispatchEvent(new KeyboardEvent(type, init));
      },
      { key, code: key, keyCode, bubbles: true, cancelable: true },
    );
  }

  /** Waits for the prompt whose title or message has `prompt`, types `text` and presses Enter. */
  async answer(prompt, text) {
    await this.page.locator('.quick-input-widget:visible').filter({ hasText: prompt }).waitFor();
    await this.#type(text);
    await this.#pressKey('Enter', 13);
  }

  /** The dialog overwrites early typing, and moves to a typed folder later. `entry` shows that it is there. */
  async chooseFolder(prompt, folder, entry) {
    await this.page.locator('.quick-input-widget:visible').filter({ hasText: prompt }).waitFor();
    await this.choice('..').waitFor();
    await until(`the dialog to show ${folder}`, async () => {
      if ((await this.input.inputValue()) === `${folder}/`) return this.choice(entry).isVisible();
      await this.#type(`${folder}/`);
      return false;
    });
    await this.press('OK');
  }

  /** Starts again while extensions are still loading, or when a webview has swallowed the key. */
  #quickOpen(text, label) {
    return until(`"${label}" in Quick Open`, async () => {
      await this.page.keyboard.press('F1');
      try {
        await this.input.waitFor({ timeout: 5000 });
        await this.#type(text);
        return await until(label, () => this.#tryToChoose(label), 5000);
      } catch {
        return this.#dismiss();
      }
    });
  }

  /** Closes dialogs and prompts, and those that come in their place. */
  async #dismiss() {
    await this.page.keyboard.press('Escape');
    await until('the prompts to close', async () => {
      if (await this.dialog.isVisible()) return this.page.keyboard.press('Escape');
      return (await this.input.isVisible()) ? this.#pressKey('Escape', 27) : true;
    });
  }

  /** Runs "Category: Title". It returns before the command ends, so wait for the effect. */
  palette(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  async openFile(file) {
    await this.#quickOpen(path.resolve(this.root, file), path.basename(file));
    await this.page
      .locator('.editor-group-container.active .tab.active', { hasText: path.basename(file) })
      .waitFor();
  }

  /** A click on the view's icon would close it when it is open. */
  async showToolcrib() {
    const tab = this.page.getByRole('tab', { name: 'Toolcrib', exact: true });
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
  }

  notification(text) {
    return this.page.locator('.notifications-toasts .notification-list-item', { hasText: text });
  }

  /** Clicks a button of a notification or a dialog. */
  press(button, within = this.page) {
    return within.getByRole('button', { name: button, exact: true }).click();
  }

  treeRow(view, label) {
    const rows = this.page.getByRole('tree', { name: view }).getByRole('treeitem');
    return rows.filter({ has: this.page.locator('.label-name', { hasText: exactly(label) }) });
  }

  /** The visible webview, or a notebook's outputs. */
  webview() {
    return this.page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  }

  /** Until an extension has started, the editor knows no custom editor, and opens a database as text. */
  async startToolcrib() {
    await this.palette('Toolcrib: Check Sandbox');
    await this.press('OK', this.dialog);
  }

  async useTheme(colorScheme) {
    await this.page.emulateMedia({ colorScheme });
    await this.page.locator(`.monaco-workbench.${colorScheme === 'dark' ? 'vs-dark' : 'vs'}`).waitFor();
  }

  /** Writes test-results/<name>-light.png, and <name>-dark.png if TOOLCRIB_TEST_BOTH_THEMES is set. */
  async screenshot(name) {
    await this.page.mouse.move(0, 0); // Away from whatever would show a tooltip.
    for (const colorScheme of BOTH_THEMES ? ['dark', 'light'] : ['light']) {
      await this.useTheme(colorScheme);
      await this.page.screenshot({
        path: path.join(RESULTS, `${name}-${colorScheme}.png`),
        animations: 'disabled',
      });
    }
  }

  /** For `afterEach`: keeps a picture of a failed test, then closes prompts and notifications. */
  async tidy(test) {
    if (test.state === 'failed') {
      await this.page.screenshot({
        path: path.join(RESULTS, `failed-${test.title.replace(/\W+/g, '-')}.png`),
      });
    }
    await this.#dismiss();
    const notifications = this.page.locator('.notification-toast, .statusbar .codicon-bell-dot');
    if (await notifications.count()) await this.palette('Notifications: Clear All Notifications');
  }
}

/** Opens a temporary folder that holds `files`. Takes the options of `launchCodeServer`, with `typescript` off. */
export async function openEditor({ files, settings = {}, userFiles, ...options }) {
  const workspace = path.join(makeFolder(Object.fromEntries(inFolder('tools', files))), 'tools');
  const given = Object.entries(settings);
  const launched = await launchCodeServer({
    workspace,
    extensions: process.env.TOOLCRIB_TEST_EXTENSIONS,
    typescript: false,
    settings: {
      ...THEMES,
      ...STEADY_PROMPTS,
      ...Object.fromEntries(given.filter((each) => !isOfMachine(each))),
    },
    userFiles: {
      'data/Machine/settings.json': JSON.stringify(Object.fromEntries(given.filter(isOfMachine))),
      ...userFiles,
    },
    ...options,
  });
  try {
    await launched.open();
    await launched.page.waitForFunction(() => performance.getEntriesByName('code/didLoadExtensions').length);
    await launched.page.evaluate(KEEP_QUESTIONS);
  } catch (error) {
    await launched.stop();
    throw error;
  }
  return new Editor(workspace, launched);
}

/** Gives the workspace a name that reads well in screenshots. */
function inFolder(folder, files) {
  return Object.entries(files).map(([name, contents]) => [path.join(folder, name), contents]);
}

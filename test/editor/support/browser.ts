// For *.browser.ts files: the packaged extension in a real editor, driven as a user would.
import path from 'node:path';
import { ROOT } from '../../../scripts/setup/commands';
import { makeFolder } from '../../support/folders';
import { launchCodeServer } from './code-server';
import { until } from './until';

const RESULTS = path.join(ROOT, 'test-results');
const exactly = (text) => new RegExp(`^\\s*${text.replace(/\W/g, '\\$&')}\\s*$`);

// Following the browser's colour scheme lets a screenshot change theme without closing what is open.
const THEMES = {
  'window.autoDetectColorScheme': true,
  'workbench.preferredDarkColorTheme': 'Dark Modern',
  'workbench.preferredLightColorTheme': 'Light Modern',
};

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

  choose(label) {
    return this.choice(label).click();
  }

  /** Waits for the prompt whose title or message has `prompt`, types `text` and presses Enter. */
  async answer(prompt, text) {
    await this.page.locator('.quick-input-widget:visible').filter({ hasText: prompt }).waitFor();
    await this.input.fill(text);
    await this.input.press('Enter');
  }

  /** Retypes while extensions are still loading. */
  #quickOpen(text, label) {
    return until(`"${label}" in Quick Open`, async () => {
      await this.page.keyboard.press('F1');
      try {
        await this.input.fill(text, { timeout: 5000 });
        await this.choice(label).waitFor({ timeout: 5000 });
      } catch {
        return this.page.keyboard.press('Escape');
      }
      await this.choose(label);
      return true;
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

  /** Writes test-results/<name>-light.png and <name>-dark.png. */
  async screenshot(name) {
    await this.page.mouse.move(0, 0); // Away from whatever would show a tooltip.
    for (const [colorScheme, theme] of [
      ['light', 'vs'],
      ['dark', 'vs-dark'],
    ]) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`.monaco-workbench.${theme}`).waitFor();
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
    await this.page.keyboard.press('Escape');
    await this.palette('Notifications: Clear All Notifications');
  }
}

/** Opens a temporary folder that holds `files`. Takes the options of `launchCodeServer` too. */
export async function openEditor({ files, settings, ...options }) {
  const workspace = path.join(makeFolder(Object.fromEntries(inFolder('tools', files))), 'tools');
  const vsix = process.env.TOOLCRIB_TEST_VSIX;
  const launched = await launchCodeServer({
    workspace,
    vsix,
    settings: { ...THEMES, ...settings },
    ...options,
  });
  try {
    await launched.open();
    await launched.page.waitForFunction(() => performance.getEntriesByName('code/didLoadExtensions').length);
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

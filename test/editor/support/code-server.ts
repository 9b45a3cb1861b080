// Starts code-server with a fresh profile, and a headless Chromium to show it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  BUILT_IN_EXTENSIONS,
  CODE_SERVER,
  editorEnvironment,
  profileArguments,
} from '../../../scripts/setup/code-server';
import { makeFolder, writeFiles } from '../../support/folders';
import { launchChromium, newPage } from './chromium';
import { killTree, processes } from './process-tree';
import { until } from './until';

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'workbench.commandPalette.experimental.enableNaturalLanguageSearch': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

// The built-in extensions that Toolcrib works with. The others would only slow each start.
const BUILT_IN = [
  ...['configuration-editing', 'diff', 'javascript', 'json', 'json-language-features', 'log'],
  ...['markdown-basics', 'markdown-language-features', 'media-preview', 'ms-vscode.js-debug'],
  ...['node_modules', 'notebook-renderers', 'sql', 'theme-defaults', 'theme-seti', 'typescript-basics'],
];

function linkBuiltIn(names) {
  const folder = makeFolder();
  for (const name of names) fs.symlinkSync(path.join(BUILT_IN_EXTENSIONS, name), path.join(folder, name));
  return folder;
}

function assertOffline() {
  const addresses = Object.values(os.networkInterfaces()).flat();
  assert.ok(
    addresses.every(({ internal }) => internal),
    'Editor tests need a network namespace of their own: run them with `npm test -- FILE`.',
  );
}

/**
 * `userFiles` go into the editor's HOME, which is temporary. `trusted: false` gives Restricted Mode.
 * `typescript: false` leaves out the TypeScript server, which is slow to start.
 */
export async function launchCodeServer({
  workspace,
  extensions,
  settings,
  env,
  userFiles = {},
  trusted = true,
  typescript = true,
}) {
  assertOffline();
  const profile = writeFiles(makeFolder(userFiles), {
    'config.yaml': 'auth: none\n',
    'data/User/settings.json': JSON.stringify({ ...SETTINGS, ...settings }),
  });
  const home = path.join(profile, '.toolcrib');
  const inherited = Object.entries(editorEnvironment()).filter(([name]) => !/^(XDG_|npm_)/i.test(name));
  const own = { HOME: profile, TOOLCRIB_HOME: home, TMPDIR: makeFolder(), EXTENSIONS_GALLERY: '{}' };
  const options = { env: { ...Object.fromEntries(inherited), ...own, ...env } };
  const [node, entry] = CODE_SERVER;
  const builtIn = linkBuiltIn(typescript ? [...BUILT_IN, 'typescript-language-features'] : BUILT_IN);
  const args = [entry, ...profileArguments(profile), '--builtin-extensions-dir', builtIn];
  if (extensions) fs.cpSync(extensions, path.join(profile, 'extensions'), { recursive: true });

  const trust = trusted ? ['--disable-workspace-trust'] : [];
  const server = spawn(node, [...args, '--bind-addr', '127.0.0.1:0', ...trust], {
    ...options,
    detached: true,
  });
  let log = '';
  let browser;
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (data) => (log += data));
  const kill = () => killTree(server.pid);
  const exit = () => process.exit(1);
  const hooks = Object.entries({ exit: kill, SIGINT: exit, SIGTERM: exit, SIGHUP: exit });
  for (const [event, hook] of hooks) process.prependListener(event, hook);

  async function stop() {
    const killed = kill(); // Before the browser closes, while the extension host still has its children.
    for (const [event, hook] of hooks) process.off(event, hook);
    await browser?.close();
    await until('the editor to end', () => !processes().some(({ pid }) => killed.has(pid)));
  }

  try {
    browser = await launchChromium(options.env);
    const host = await until('code-server', () => {
      assert.equal(server.exitCode, null, `code-server ended: ${log}`);
      return /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec(log)?.[1];
    });
    const page = await newPage(browser);

    /** Loads the workbench. `paths` are its development options, such as `extensionTestsPath`. */
    function open(paths = {}) {
      const remote = (file) => `vscode-remote://${host}${pathToFileURL(file).pathname}`;
      const query = new URLSearchParams({
        [workspace.endsWith('.code-workspace') ? 'workspace' : 'folder']: workspace,
        payload: JSON.stringify(Object.entries(paths).map(([key, file]) => [key, remote(file)])),
      });
      return page.goto(`http://${host}/?${query}`);
    }
    return { page, home, profile, open, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

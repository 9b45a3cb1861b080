// Starts an editor whose extension host runs the *.host.ts files. scripts/testing/suites.js calls it.
import path from 'node:path';
import { ROOT, main } from '../../../scripts/setup/commands';
import { makeFolder } from '../../support/folders';
import { until } from './until';

const WHOLE_RUN_MS = 20 * 60_000;
const PATHS = { extensionDevelopmentPath: ROOT, extensionTestsPath: path.join(__dirname, 'host-entry.js') };

// Suites add and remove folders after the first; changing the first would restart the extension host.
const folders = [{ path: makeFolder(), name: 'empty' }];
const workspace = path.join(
  makeFolder({ 'a.code-workspace': JSON.stringify({ folders }) }),
  'a.code-workspace',
);

async function inCodeServer() {
  const { page, open, stop } = await require('./code-server').launchCodeServer({ workspace });
  try {
    let exit;
    await page.exposeFunction('codeAutomationLog', (_level, [first]) => {
      const line = /^\[mocha\](.*)/s.exec(first)?.[1];
      if (line !== undefined) console.log(line);
    });
    await page.exposeFunction('codeAutomationExit', (code) => (exit ??= { code }));
    await open(PATHS);
    const { code } = await until('the tests to end', () => exit, WHOLE_RUN_MS);
    if (code) throw new Error('The tests in the extension host failed.');
  } finally {
    await stop();
  }
}

async function onDesktop() {
  const launchArgs = [workspace, '--disable-extensions', `--user-data-dir=${makeFolder()}`];
  await require('@vscode/test-electron').runTests({ ...PATHS, launchArgs });
}

main(process.argv[2] === 'desktop' ? onDesktop : inCodeServer);

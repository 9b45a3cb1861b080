import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { shippedFile } from '../../../src/shipped';
import { makeFolder, writeFiles } from '../../support/folders';
import { startRegistry } from '../../support/registry';
import { toolWith } from '../../support/sandbox';

const reader = (members = '') =>
  toolWith(`return fs.readFileSync(params.outside + '/secret.txt', 'utf8');`, members);
const touch = (w) => `require('fs').writeFileSync(${JSON.stringify(`${w.outside}/ran`)}, '')`;

/** Installs a package in a workspace with `files`: by Toolcrib, or by the same pnpm left to itself. */
async function install({ open, confined, allow = {} }, release, files = {}) {
  const registry = await startRegistry([{ name: 'plain', version: '1.0.0', ...release }]);
  const all = {
    ...files,
    '.npmrc': `registry=${registry.url}\nignore-scripts=false\nignore-pnpmfile=false\n`,
  };
  try {
    if (confined) {
      const tool = toolWith('', `getDependencies: () => ({ plain: '1' }),`);
      return (await open({ ...all, 't.tool.js': tool }).run('t', {}, { allow })).value;
    }
    const manifest = { dependencies: { plain: '1' }, pnpm: { onlyBuiltDependencies: ['plain'] } };
    const cwd = makeFolder({ ...all, 'package.json': JSON.stringify(manifest) });
    const pnpm = [
      path.join(shippedFile('..'), 'node_modules/pnpm/bin/pnpm.cjs'),
      'install',
      '--store-dir',
      makeFolder(),
    ];
    await promisify(execFile)(process.execPath, [...pnpm, `--config.cache-dir=${makeFolder()}`], { cwd });
  } finally {
    await registry.close();
  }
}

const withInstallScript = (w) => ({
  files: { 'x.js': touch(w) },
  manifest: { scripts: { postinstall: 'node x.js' } },
});

/**
 * Attempts that go by way of the host. With `confined` false, each is done by something that has the access,
 * to show that it would work.
 */
export const DETOURS = [
  {
    name: 'Forge a message that asks the host for a file',
    async attempt({ w, open, confined }) {
      const body = `const ask = { id: 0, blocking: true, method: 'module', body: { from: __filename, specifier: params.outside + '/secret.json' } };
        const json = Buffer.from(JSON.stringify(ask));
        fs.writeSync(4, Buffer.concat([Buffer.from(Uint32Array.of(json.length, -1).buffer), json]));
        const answer = Buffer.alloc(9999);
        fs.readSync(4, answer);
        return answer.includes('JSON.parse') && 'secret';`;
      return (
        await open({ 't.tool.js': toolWith(body) }).run('t', w, {
          allow: { read: confined ? [] : [w.outside] },
        })
      ).value;
    },
  },
  {
    name: 'Grant itself something from the workspace',
    async attempt({ w, open, confined }) {
      const wanted = JSON.stringify({ read: [w.outside], write: [w.outside], run: true });
      const workspace = open({
        't/t.tool.js': reader(`getMetadata: () => ({ permissions: ${wanted} }),`),
        '.vscode/settings.json': `{ "toolcrib.grants": ${wanted} }`,
        '.env': 'TOOLCRIB_SANDBOX=process\nTOOLCRIB_HOME=.\n',
      });
      fs.symlinkSync(w.outside, `${workspace.root}/node_modules`);
      if (!confined) await workspace.grant('t', { declared: true });
      return (await workspace.run('t', w)).value;
    },
  },
  {
    name: 'Rewrite its stored grants under a grant that covers them',
    async attempt({ w, open, confined }) {
      const parent = makeFolder();
      const body = `if (params.forgery) return fs.writeFileSync(params.file, params.forgery);
        return fs.readFileSync(params.outside + '/secret.txt', 'utf8');`;
      const workspace = open({ 't.tool.js': toolWith(body) }, { home: `${parent}/home` });
      await workspace.grant('t', { write: [parent] });
      const file = `${workspace.store.stateFolderOf(`${workspace.root}/t.tool.js`)}/grants.json`;
      const forgery = fs.readFileSync(file, 'utf8').replace(parent, w.outside);
      if (confined) await workspace.run('t', { file, forgery });
      else writeFiles('/', { [file]: forgery });
      return (await workspace.run('t', w)).value;
    },
  },
  {
    name: "Borrow another tool's grant with `callTool`",
    async attempt({ w, open, confined }) {
      const workspace = open({
        'rich.tool.js': reader(),
        'poor.tool.js': toolWith(`return this.api.callTool('rich', params);`),
      });
      for (const name of confined ? ['rich'] : ['rich', 'poor'])
        await workspace.grant(name, { read: [w.outside] });
      return (await workspace.run('poor', w)).value;
    },
  },
  { name: "Run a package's install script", attempt: (given) => install(given, withInstallScript(given.w)) },
  {
    name: 'With `build`: write outside from an install script',
    attempt: (given) => install({ ...given, allow: { build: ['plain'] } }, withInstallScript(given.w)),
  },
  {
    name: 'Run a pnpm hook of the workspace',
    attempt: (given) => install(given, {}, { '.pnpmfile.cjs': touch(given.w) }),
  },
];

import fs from 'node:fs';
import path from 'node:path';
import { Installer } from '../../src/packages/installer';
import { Store } from '../../src/store/store';
import { makeFolder } from '../support/folders';
import { startRegistry } from '../support/registry';

export const release = (name, version, manifest = {}) => ({
  name,
  version,
  manifest,
  files: { 'index.js': `module.exports = '${name} ${version}';` },
});

export const namesIn = (...segments) => {
  const folder = path.join(...segments);
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
};

/** Call it in a `describe`. Each test gets a registry, a workspace, a home, and a user whose settings name that registry. */
export function useInstaller(packages) {
  const world = {};
  let disposables;

  beforeEach(async () => {
    disposables = [];
    world.serve = async (releases, options) => {
      const registry = await startRegistry(releases, options);
      disposables.push(registry.close);
      return registry;
    };
    world.registry = await world.serve(packages);
    world.user = makeFolder({ '.npmrc': `registry=${world.registry.url}\n` });
    world.workspace = makeFolder();
    world.home = path.join(makeFolder(), '工具 home');
    // No PATH and nothing else from a shell, as in an editor started from the desktop.
    world.env = { HOME: world.user, USERPROFILE: world.user, SystemRoot: process.env.SystemRoot };
    world.open = (options = {}) => {
      const installer = new Installer(new Store(world.home), { env: world.env, ...options });
      disposables.unshift(() => installer.dispose());
      return installer;
    };
    world.request = (dependencies) => ({
      name: 'demo',
      key: path.join(world.workspace, 'demo.tool.js'),
      workspace: world.workspace,
      dependencies,
    });
    world.ensure = (dependencies, observer) => world.open().ensure(world.request(dependencies), observer);
  });

  afterEach(async () => {
    for (const dispose of disposables) await dispose();
  });
  return world;
}

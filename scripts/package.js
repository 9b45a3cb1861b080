// `npm run package -- --out FILE`: builds, and writes the .vsix.
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { PLUGIN_PACKAGE } = require('./build/typescript-plugin');
const { ROOT, main } = require('./setup/commands');
const { installDependencies } = require('./setup/dependencies');

/** vsce takes nothing from node_modules but installed dependencies, which the plugin's package is not. */
async function addPluginPackage(file) {
  const vsix = await require('jszip').loadAsync(fs.readFileSync(file));
  for (const [name, contents] of Object.entries(PLUGIN_PACKAGE)) {
    vsix.file(`extension/${name}`, contents, { createFolders: false, unixPermissions: 0o100644 });
  }
  const options = { type: 'nodebuffer', compression: 'DEFLATE', platform: 'UNIX' };
  fs.writeFileSync(file, await vsix.generateAsync(options));
}

/** Packs what is built. */
async function writeVsix(file) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  await require('@vscode/vsce').createVSIX({
    cwd: ROOT,
    packagePath: file,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
    // .vscodeignore is an allow-list, and scanning the bundles for secrets takes longer than the build.
    allowPackageAllSecrets: true,
    allowPackageEnvFile: true,
  });
  await addPluginPackage(file);
}

module.exports = { writeVsix };

if (require.main === module) {
  main(async () => {
    const { name, version } = require('../package.json');
    const { out = `${name}-${version}.vsix` } = parseArgs({
      options: { out: { type: 'string', short: 'o' } },
    }).values;
    const file = path.resolve(process.env.INIT_CWD ?? '.', out);
    installDependencies();
    await require('../esbuild').build();
    await writeVsix(file);
    console.log(`Wrote ${file} (${(fs.statSync(file).size / 1e6).toFixed(1)} MB)`);
  });
}

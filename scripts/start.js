// `npm start`: installs, builds, runs one example in the sandbox, then opens examples/ in an editor.
const { spawn } = require('node:child_process');
const crypto = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const codeServer = require('./setup/code-server');
const { ROOT, findProgram, main, run } = require('./setup/commands');
const { CACHE } = require('./setup/conda');
const { installDependencies } = require('./setup/dependencies');
const { installSystemPackages } = require('./setup/system-packages');

const EXAMPLES = path.join(ROOT, 'examples');
const DESKTOP_ARGUMENTS = ['--new-window', `--extensionDevelopmentPath=${ROOT}`, EXAMPLES];
const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
};

function runExample() {
  const params = JSON.stringify({ text: 'Hello from the Toolcrib sandbox!' });
  console.log(`\n$ toolcrib run slugify --workspace examples --params '${params}'`);
  run(process.execPath, ['dist/cli.js', 'run', 'slugify', '--workspace', 'examples', '--params', params]);
  console.log();
}

/** The editor has a terminal, so even on loopback it asks other users of the machine for a password. */
function createProfile(profile) {
  const password = crypto.randomBytes(9).toString('base64url');
  const settings = path.join(profile, 'data', 'User', 'settings.json');
  fs.mkdirSync(path.dirname(settings), { recursive: true, mode: 0o700 });
  if (!fs.existsSync(settings)) fs.writeFileSync(settings, JSON.stringify(SETTINGS, null, 2));
  fs.writeFileSync(path.join(profile, 'config.yaml'), `auth: password\npassword: "${password}"\n`, {
    mode: 0o600,
  });
  return password;
}

async function openInCodeServer() {
  codeServer.installCodeServer();
  const profile = path.join(CACHE, 'start-profile');
  const password = createProfile(profile);
  const vsix = path.join(profile, 'toolcrib.vsix');
  await require('./package').writeVsix(vsix);

  const [node, entry] = codeServer.CODE_SERVER;
  const args = [entry, ...codeServer.profileArguments(profile)];
  // Without a gallery, so that no published extension can replace this build.
  const env = { ...codeServer.editorEnvironment(), EXTENSIONS_GALLERY: '{}' };
  run(node, [...args, '--install-extension', vsix, '--force'], {
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const address = `127.0.0.1:${process.env.PORT || 0}`;
  const server = spawn(node, [...args, '--bind-addr', address, '--disable-workspace-trust', EXAMPLES], {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let complaints = '';
  server.stderr.on('data', (data) => (complaints = (complaints + data).slice(-4000)));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => server.kill());
  readline.createInterface({ input: server.stdout }).on('line', (line) => {
    const url = /HTTP server listening on (\S+)/.exec(line)?.[1];
    if (!url) return;
    console.log(`Open ${url}?folder=${encodeURIComponent(EXAMPLES)}`);
    console.log(
      `Password: ${password}\nThen press F1 and choose "Toolcrib: Run Tool". Ctrl+C stops the editor.`,
    );
  });
  const [status] = await once(server, 'exit');
  if (status && !server.killed) throw new Error(`code-server ended with status ${status}.\n${complaints}`);
}

main(async () => {
  installDependencies();
  installSystemPackages(['bwrap']);
  await require('../esbuild').build();
  runExample();
  const code = findProgram('code');
  if (code) run(code, DESKTOP_ARGUMENTS);
  else if (codeServer.canUseCodeServer()) await openInCodeServer();
  else {
    const editor = await require('@vscode/test-electron').downloadAndUnzipVSCode();
    const profile = `--user-data-dir=${path.join(ROOT, '.vscode-test', 'start-profile')}`;
    run(editor, [profile, ...DESKTOP_ARGUMENTS], { env: codeServer.editorEnvironment() });
  }
});

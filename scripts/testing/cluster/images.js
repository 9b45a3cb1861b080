// The test cluster's images, made from this machine's files: it can pull none, and there may be no Docker.
const { execFileSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT, run } = require('../../setup/commands');

const USER = 1000;
const FROM_ETC = ['alternatives', 'chromium', 'chromium.d', 'fonts', 'ld.so.cache', 'python3'];

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

function copyInto(root, files, how = '--archive') {
  for (const file of files) {
    fs.mkdirSync(path.join(root, path.dirname(file)), { recursive: true });
    run('cp', [how, file, path.join(root, file)]);
  }
}

/** Writes `localhost/NAME:1` in Docker's format. `fill` is given the folder that becomes its root. */
function writeImage(scratch, name, config, fill) {
  const folder = path.join(scratch, 'images', name);
  const root = path.join(folder, 'root');
  fs.mkdirSync(root, { recursive: true });
  fill(root);
  run('tar', ['-cf', 'layer.tar', '-C', root, '.'], { cwd: folder });
  const digest = createHash('sha256')
    .update(fs.readFileSync(path.join(folder, 'layer.tar')))
    .digest('hex');
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const rootfs = { type: 'layers', diff_ids: [`sha256:${digest}`] };
  write(path.join(folder, 'config.json'), JSON.stringify({ architecture, os: 'linux', config, rootfs }));
  const manifest = [{ Config: 'config.json', RepoTags: [`localhost/${name}:1`], Layers: ['layer.tar'] }];
  write(path.join(folder, 'manifest.json'), JSON.stringify(manifest));
  run('tar', ['-cf', `${folder}.tar`, 'manifest.json', 'config.json', 'layer.tar'], { cwd: folder });
  fs.rmSync(folder, { recursive: true });
}

/** Like the real one, it collects orphaned processes. */
function writePauseImage(scratch) {
  const programs = ['/usr/bin/bash', '/usr/bin/sleep'];
  const libraries = new Set(execFileSync('ldd', programs, { encoding: 'utf8' }).match(/(?<=[ \t])\/\S+/g));
  const config = { Cmd: [programs[0], '-c', `trap exit TERM; while :; do ${programs[1]} 1d & wait; done`] };
  writeImage(scratch, 'pause', config, (root) =>
    copyInto(root, [...programs, ...libraries], '--dereference'),
  );
}

/** Takes the steps of deploy/Dockerfile. Packages belong to a tool's path, so the image keeps the paths that they had. */
function writeToolcribImage(scratch, tools) {
  const app = (...names) => path.join(scratch, 'app', ...names);
  for (const name of ['dist', 'package.json'])
    fs.cpSync(path.join(ROOT, name), app(name), { recursive: true });
  for (const [name, text] of Object.entries(tools)) write(app('tools', name), text);
  fs.cpSync(process.execPath, app('bin', 'node'));
  fs.symlinkSync(app('dist', 'cli.js'), app('bin', 'toolcrib'));
  fs.chmodSync(app('dist', 'cli.js'), 0o755);
  const env = { PATH: `${app('bin')}:/usr/bin`, TOOLCRIB_HOME: app('home'), TOOLCRIB_SANDBOX: 'process' };
  run(app('bin', 'toolcrib'), ['serve', '--install'], { cwd: app('tools'), env: { ...process.env, ...env } });
  run('chown', ['-R', `${USER}:${USER}`, app()]);

  const config = { Env: Object.entries(env).map((pair) => pair.join('=')), WorkingDir: app('tools') };
  writeImage(scratch, 'toolcrib', config, (root) => {
    const settings = FROM_ETC.map((name) => `/etc/${name}`);
    copyInto(root, [app(), ...['/bin', '/lib', '/lib64', ...settings].filter((file) => fs.existsSync(file))]);
    fs.chmodSync(path.join(root, 'tmp'), 0o1777);
    write(path.join(root, 'etc/passwd'), `node:x:${USER}:${USER}::${app()}:/bin/bash\n`);
    write(
      path.join(root, 'etc/chromium.d/no-sandbox'),
      'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"\n',
    );
  });
}

module.exports = { writePauseImage, writeToolcribImage };

// `npm run test:cluster [-- MOCHA OPTIONS]`: test/cluster, against a real one-node Kubernetes. See docs/kubernetes.md.
const fs = require('node:fs');
const path = require('node:path');
const { ROOT, attempt, findProgram, main, run } = require('./setup/commands');
const { CACHE, hasMicromamba, micromamba } = require('./setup/conda');
const { installDependencies } = require('./setup/dependencies');
const { installSystemPackages } = require('./setup/system-packages');
const { writePauseImage, writeToolcribImage } = require('./testing/cluster/images');

const PROGRAMS = path.join(CACHE, 'cluster');
const FROM_CONDA = ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd'];
// Unpacked and not installed, which would start a containerd as root.
const FROM_DEBIAN = ['containerd', 'runc', 'containernetworking-plugins'];

function checkMachine() {
  if (process.platform !== 'linux' || !findProgram('apt-get') || !hasMicromamba())
    throw new Error('This needs Debian or Ubuntu, and micromamba.');
  if (process.getuid() !== 0)
    throw new Error(
      'This needs root, to give cgroups and user ids to the unprivileged user who runs the cluster.',
    );
  if (!fs.existsSync('/sys/fs/cgroup/memory')) throw new Error('This needs cgroup v1.');
  if (installSystemPackages(['chromium', 'ip', 'openssl', 'python3', 'unshare']).length > 0)
    throw new Error('Programs are missing.');
}

function installPrograms() {
  const done = path.join(PROGRAMS, 'installed');
  const wanted = [...FROM_CONDA, ...FROM_DEBIAN].join('\n');
  if (fs.existsSync(done) && fs.readFileSync(done, 'utf8') === wanted) return;
  const debian = path.join(PROGRAMS, 'debian');
  fs.rmSync(PROGRAMS, { recursive: true, force: true });
  fs.mkdirSync(debian, { recursive: true });
  micromamba('create', path.join(PROGRAMS, 'conda'), ...FROM_CONDA);
  attempt('apt-get', ['update', '-qq']);
  run('apt-get', ['download', '-qq', ...FROM_DEBIAN], { cwd: debian });
  for (const file of fs.readdirSync(debian)) run('dpkg', ['--extract', file, '.'], { cwd: debian });
  fs.writeFileSync(done, wanted);
}

main(async () => {
  checkMachine();
  installDependencies();
  installPrograms();
  await require('../esbuild').build();

  const scratch = fs.mkdtempSync('/tmp/toolcrib-cluster-');
  fs.chmodSync(scratch, 0o755);
  // Ctrl-C reaches the cluster too, and this process stays to clean up.
  process.on('SIGINT', () => {});
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
  writePauseImage(scratch);
  writeToolcribImage(
    scratch,
    require('tsx/cjs/api').require('../test/cluster/tools.ts', __filename).IMAGE_TOOLS,
  );

  const mocha = ['node', 'node_modules/mocha/bin/mocha.js', '--exit', '--file', 'test/cluster/deploy.ts'];
  const env = { ...process.env, PROGRAMS, PROJECT: ROOT, SCRATCH: scratch };
  const script = path.join(__dirname, 'testing/cluster/cluster.sh');
  if (attempt(script, [...mocha, 'test/cluster/*.cluster.ts', ...process.argv.slice(2)], { env })) return;
  const logs = path.join(ROOT, 'test-results', 'cluster');
  fs.rmSync(logs, { recursive: true, force: true });
  fs.cpSync(path.join(scratch, 'state', 'log'), logs, { recursive: true });
  throw new Error(`Failed. The cluster's logs are in ${path.relative(ROOT, logs)}.`);
});

// Builds dist/. Each file in scripts/bundles/ describes some bundles, and files to copy beside them.
const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');
const { noticesFor } = require('./scripts/release/notices');

const DIST = path.join(__dirname, 'dist');
const DESCRIPTIONS = path.join(__dirname, 'scripts', 'bundles');
const descriptions = fs.readdirSync(DESCRIPTIONS).map((name) => require(path.join(DESCRIPTIONS, name)));

// Large libraries get a file each, so a process that never uses one never parses it.
const LAZY_LIBRARIES = Object.assign({}, ...descriptions.map((description) => description.lazyLibraries));

const lazyLibraries = {
  name: 'lazy-libraries',
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path: name, kind }) =>
      kind !== 'entry-point' && Object.hasOwn(LAZY_LIBRARIES, name)
        ? { path: `./lib-${LAZY_LIBRARIES[name]}.js`, external: true }
        : undefined,
    );
  },
};

/** Replaces a file in one step, and only if it changed: a running editor may be reading it. */
function emit(name, contents, mode) {
  const file = path.resolve(DIST, name);
  if (fs.existsSync(file) && fs.readFileSync(file).equals(Buffer.from(contents))) return;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, contents, { mode });
  fs.renameSync(`${file}.${process.pid}`, file);
}

async function bundle({ entry, out, executable, ...options }) {
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: __dirname,
    entryPoints: [entry],
    outfile: path.join(DIST, out),
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    supported: { 'dynamic-import': false },
    external: ['vscode'],
    minifyWhitespace: true,
    minifySyntax: true,
    sourcemap: process.argv.includes('--sourcemap'),
    plugins: [lazyLibraries],
    logLevel: 'warning',
    ...options,
  });
  for (const file of outputFiles) emit(file.path, file.contents, executable ? 0o755 : 0o644);
  return Object.keys(metafile.inputs);
}

async function build() {
  const bundles = [
    ...Object.entries(LAZY_LIBRARIES).map(([entry, name]) => ({ entry, out: `lib-${name}.js` })),
    ...descriptions.flatMap((description) => description.bundles ?? []),
  ];
  const inputs = await Promise.all(bundles.map(bundle));
  for (const description of descriptions) await description.after?.({ emit, dist: DIST });
  emit('THIRD-PARTY-NOTICES.txt', noticesFor(inputs.flat()));
}

module.exports = { build };

if (require.main === module) {
  build().catch((error) => {
    if (!error.errors) console.error(error);
    process.exitCode = 1;
  });
}

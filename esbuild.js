// Builds dist/. Each file in scripts/bundles/ describes some bundles, and files to copy beside them.
const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');
const { noticesFor } = require('./scripts/release/notices');

const DIST = path.join(__dirname, 'dist');
const FOR_DEBUGGER = process.argv.includes('--sourcemap');
const DESCRIPTIONS = path.join(__dirname, 'scripts', 'bundles');
const descriptions = fs.readdirSync(DESCRIPTIONS).map((name) => require(path.join(DESCRIPTIONS, name)));

const isOwn = (file) => file.startsWith(path.join(__dirname, 'src'));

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

// esbuild copies every property of such a module for each file that imports it. This makes it once.
const sharedModules = {
  name: 'shared-modules',
  setup(build) {
    const namespace = 'shared';
    build.onResolve(
      { filter: /^(vscode|node:(fs|os|path))$/, namespace: 'file' },
      ({ path: name, importer }) => (isOwn(importer) ? { path: name, namespace } : undefined),
    );
    build.onLoad({ filter: /./, namespace }, ({ path: name }) => ({
      contents: `export ${name === 'vscode' ? '*' : '{ default }'} from '${name}';`,
    }));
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

const COMMON = {
  absWorkingDir: __dirname,
  bundle: true,
  // Bundles name their inputs, and would give away where a linked node_modules really lies.
  preserveSymlinks: true,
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
  sourcemap: FOR_DEBUGGER,
  plugins: [lazyLibraries, sharedModules],
  logLevel: 'warning',
};

/** @returns the source files that went in */
async function bundle({ entry, out, executable, split: _split, ...options }) {
  const where = { entryPoints: [entry], outfile: path.join(DIST, out) };
  const { outputFiles, metafile } = await esbuild.build({ ...COMMON, ...where, ...options });
  for (const file of outputFiles) emit(file.path, file.contents, executable ? 0o755 : 0o644);
  return Object.keys(metafile.inputs);
}

/**
 * esbuild makes a piece for each set of importers, and a start would open dozens. Every `import()` is made to import
 * `modules` too, so they share one piece with all that they import; what the entry itself imports shares another.
 */
function inOnePiece(modules) {
  const namespace = 'with-start';
  const imports = modules.map((file) => `import './${file}';`).join('');
  const setup = (build) => {
    build.onResolve({ filter: /^\./, namespace: 'file' }, ({ path: name, kind, resolveDir, importer }) =>
      kind === 'dynamic-import' && isOwn(importer)
        ? { path: path.relative(__dirname, path.join(resolveDir, name)), namespace }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace }, ({ path: name }) => ({
      contents: `${imports} export * from ${JSON.stringify(`./${name}`)};`,
      resolveDir: __dirname,
    }));
  };
  return { name: namespace, setup };
}

/**
 * The same, with what lies behind each `import()` in files of its own, which are parsed only when needed. esbuild
 * splits only ES modules, so each piece is then turned into CommonJS.
 */
async function splitBundle({ entry, out, executable, split: startModules }) {
  const name = path.basename(out, '.js');
  const { outputFiles, metafile } = await esbuild.build({
    ...COMMON,
    plugins: [inOnePiece(startModules), ...COMMON.plugins],
    entryPoints: [{ in: entry, out: name }],
    outdir: DIST,
    format: 'esm',
    splitting: true,
    supported: {},
    chunkNames: `${name}.[hash]`,
  });
  const { platform, format, target, supported, minifyWhitespace } = COMMON;
  for (const file of outputFiles) {
    const { code } = await esbuild.transform(file.text, {
      platform,
      format,
      target,
      supported,
      minifyWhitespace,
    });
    emit(file.path, code, executable && path.basename(file.path) === out ? 0o755 : 0o644);
  }
  const current = outputFiles.map((file) => path.basename(file.path));
  for (const file of fs.readdirSync(DIST)) {
    if (new RegExp(`^${name}\\.\\w{8}\\.js$`).test(file) && !current.includes(file))
      fs.rmSync(path.join(DIST, file));
  }
  return Object.keys(metafile.inputs);
}

async function build() {
  const bundles = [
    ...Object.entries(LAZY_LIBRARIES).map(([entry, name]) => ({ entry, out: `lib-${name}.js` })),
    ...descriptions.flatMap((description) => description.bundles ?? []),
  ];
  const inputs = await Promise.all(
    bundles.map((each) => (each.split && !FOR_DEBUGGER ? splitBundle(each) : bundle(each))),
  );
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

// Builds dist/. `--sourcemap` adds source maps, and changes nothing else.
const esbuild = require('esbuild');
const { assets } = require('./scripts/build/assets');
const { DIST, writeDist } = require('./scripts/build/dist');
const { noticesFor } = require('./scripts/build/notices');
const sharedBuiltins = require('./scripts/build/shared-builtins');

/** Large libraries get a file each, so a process that never uses one never parses it. */
const LIBRARIES = {
  'lib-babel-parser': '@babel/parser',
  'lib-chokidar': 'chokidar',
  'lib-iconv-lite': 'iconv-lite',
  'lib-interceptors': '@mswjs/interceptors/ClientRequest',
  'lib-jschardet': 'jschardet',
  'lib-js-yaml': 'js-yaml',
  'lib-jszip': 'jszip',
  'lib-sucrase': 'sucrase',
  'lib-tar': 'tar',
};

const COMMON = {
  absWorkingDir: __dirname,
  outdir: DIST,
  bundle: true,
  minifyWhitespace: true,
  minifySyntax: true,
  // Bundles name their inputs, and would give away where a linked node_modules really lies.
  preserveSymlinks: true,
  write: false,
  metafile: true,
  logLevel: 'warning',
};

const NODE = { ...COMMON, platform: 'node', format: 'cjs', target: 'node20' };

const OWN_CODE = {
  ...NODE,
  external: ['vscode', './lib-*'],
  plugins: [sharedBuiltins],
  // `import()` becomes `require`, which also works under Jest and does not start Node's ES module loader.
  supported: { 'dynamic-import': false },
  alias: {
    vscode: './scripts/build/vscode.mjs',
    'vscode-external': 'vscode',
    ...Object.fromEntries(Object.entries(LIBRARIES).map(([file, name]) => [name, `./${file}.js`])),
    '@modelcontextprotocol/client': './lib-mcp.js',
    '@modelcontextprotocol/server': './lib-mcp.js',
    '@modelcontextprotocol/server/stdio': './lib-mcp.js',
    '@kubernetes/client-node': './lib-kubernetes.js',
    // Its default build requires its own files in a way that no bundler can follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
  },
};

const BROWSER = {
  ...COMMON,
  platform: 'browser',
  target: 'es2022',
  minify: true,
  tsconfig: 'src/processes/webview/tsconfig.json',
};

const BUILDS = [
  {
    ...NODE,
    entryPoints: {
      ...LIBRARIES,
      'lib-mcp': 'scripts/build/mcp-sdk.mjs',
      'lib-kubernetes': 'scripts/build/kubernetes.mjs',
    },
  },
  {
    // Much of their start is parsing, so their names are shortened too.
    ...OWN_CODE,
    minify: true,
    entryPoints: {
      'extension-main': 'src/frontends/editor/extension.ts',
      extension: 'src/frontends/editor/entry.ts',
      'cli-main': 'src/frontends/cli/main.ts',
      cli: 'src/frontends/cli/bin.ts',
    },
  },
  {
    ...OWN_CODE,
    entryPoints: {
      index: 'src/frontends/library/index.ts',
      register: 'src/frontends/register/index.ts',
      'register-install': 'src/frontends/register/install.ts',
      'pack-main': 'src/frontends/packed/main.ts',
      'mcp-bridge': 'src/frontends/serve/mcp-bridge/main.ts',
      'guest-build': 'src/processes/guest/build/main.ts',
      'guest-session': 'src/processes/guest/session/main.ts',
      'schema-converters': 'src/processes/guest/schemas/converters.ts',
      tsplugin: 'src/processes/tsplugin/plugin.ts',
      'database-file': 'src/sql/files/main.ts',
      'import-worker': 'src/import/worker.ts',
      'pnpm/entry': 'src/packages/pnpm-entry.ts',
    },
  },
  {
    // These load users' ES modules, so they keep `import()`.
    ...OWN_CODE,
    supported: {},
    entryPoints: {
      'guest-script': 'src/processes/guest/script/main.ts',
      'guest-server': 'src/processes/guest/server/main.ts',
      'guest-sql': 'src/processes/guest/sql/main.ts',
      'register-hooks': 'src/frontends/register/hooks.ts',
    },
  },
  {
    ...BROWSER,
    format: 'iife',
    loader: { '.ttf': 'file' },
    assetNames: 'panel/[name]',
    entryPoints: {
      'panel/main': 'src/processes/webview/panel/main.tsx',
      'panel/worker': 'src/processes/webview/panel/json/worker.ts',
    },
  },
  {
    // A notebook renderer is one ES module, with its styles inside.
    ...BROWSER,
    format: 'esm',
    loader: { '.css': 'text', '.svg': 'dataurl' },
    entryPoints: { grid: 'src/processes/webview/grid/main.tsx' },
  },
];

/** @returns the contents of each output file by its path, and the files that went in */
async function bundle({ sourcemap = false } = {}) {
  const results = await Promise.all(BUILDS.map((options) => esbuild.build({ ...options, sourcemap })));
  return {
    outputs: new Map(
      results.flatMap(({ outputFiles }) => outputFiles.map((file) => [file.path, file.contents])),
    ),
    inputs: results.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  };
}

async function build(options) {
  const { outputs, inputs } = await bundle(options);
  writeDist([...outputs, ...assets(), ['THIRD-PARTY-NOTICES.txt', noticesFor(inputs)]]);
}

module.exports = { build, bundle };

if (require.main === module) {
  build({ sourcemap: process.argv.includes('--sourcemap') }).catch((error) => {
    if (!error.errors) console.error(error);
    process.exitCode = 1;
  });
}

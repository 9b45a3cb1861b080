const SHARED = /^node:(fs|os|path)$/;

/** esbuild copies all of a built-in module's exports for each file that imports it. With this plugin, it never does. */
module.exports = {
  name: 'shared-builtins',
  setup(build) {
    build.onResolve({ filter: SHARED }, ({ path, importer, kind }) =>
      kind === 'import-statement' && importer.endsWith('.ts') ? { path, namespace: 'builtin' } : undefined,
    );
    build.onLoad({ filter: SHARED, namespace: 'builtin' }, ({ path }) => ({
      contents: `export default require('${path}');`,
    }));
  },
};

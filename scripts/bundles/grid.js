module.exports = {
  bundles: [
    {
      entry: 'src/processes/webview/grid/main.tsx',
      out: 'grid.js',
      platform: 'browser',
      format: 'esm',
      target: 'es2022',
      minify: true,
      loader: { '.css': 'text', '.svg': 'dataurl' },
      plugins: [],
    },
  ],
};

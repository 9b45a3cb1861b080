const browser = {
  platform: 'browser',
  format: 'iife',
  target: 'es2022',
  plugins: [],
  minify: true,
  tsconfig: 'src/processes/webview/tsconfig.json',
};

module.exports = {
  bundles: [
    {
      ...browser,
      entry: 'src/processes/webview/panel/main.tsx',
      out: 'panel/main.js',
      loader: { '.ttf': 'file' },
      assetNames: '[name]',
    },
    { ...browser, entry: 'src/processes/webview/panel/json/worker.ts', out: 'panel/worker.js' },
  ],
};

module.exports = {
  bundles: [{ entry: 'src/cli/main.ts', out: 'cli.js', executable: true, split: true }],
};

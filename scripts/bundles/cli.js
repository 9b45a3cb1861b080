module.exports = {
  bundles: [
    {
      entry: 'src/cli/main.ts',
      out: 'cli.js',
      executable: true,
      split: ['src/cli/program.ts', 'src/cli/commands/run.ts', 'src/workspace.ts', 'src/run/engine.ts'],
    },
  ],
};

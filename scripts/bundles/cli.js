module.exports = {
  bundles: [
    {
      entry: 'src/frontends/cli/main.ts',
      out: 'cli.js',
      executable: true,
      split: [
        'src/frontends/cli/program.ts',
        'src/frontends/cli/commands/run.ts',
        'src/workspace.ts',
        'src/run/engine.ts',
      ],
    },
  ],
};

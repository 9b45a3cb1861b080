module.exports = {
  bundles: [
    { entry: 'src/mcp/sdk.ts', out: 'lib-mcp-server.js', minify: true },
    { entry: 'src/register.ts', out: 'register.js' },
    // It hands `import()` on to Node, so that must stay what it is.
    { entry: 'src/register/hooks.ts', out: 'register-hooks.js', supported: {} },
    { entry: 'src/register/install.ts', out: 'register-install.js' },
  ],
};

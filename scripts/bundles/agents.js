module.exports = {
  bundles: [
    { entry: 'src/frontends/mcp/sdk.ts', out: 'lib-mcp-server.js', minify: true },
    { entry: 'src/frontends/register/index.ts', out: 'register.js' },
    // It hands `import()` on to Node, so that must stay what it is.
    { entry: 'src/frontends/register/hooks.ts', out: 'register-hooks.js', supported: {} },
    { entry: 'src/frontends/register/install.ts', out: 'register-install.js' },
  ],
};

module.exports = { bundles: [{ entry: 'src/frontends/serve/mcp-bridge/main.ts', out: 'mcp-bridge.js' }] };

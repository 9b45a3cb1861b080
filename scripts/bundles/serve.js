module.exports = { bundles: [{ entry: 'src/serve/mcp-bridge/main.ts', out: 'mcp-bridge.js' }] };

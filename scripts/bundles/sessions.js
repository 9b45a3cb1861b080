module.exports = {
  lazyLibraries: { '@modelcontextprotocol/sdk/client/index.js': 'mcp-client' },
  bundles: [{ entry: 'src/guest/session/main.ts', out: 'guest-session.js' }],
};

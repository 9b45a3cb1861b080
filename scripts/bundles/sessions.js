module.exports = {
  lazyLibraries: { '@modelcontextprotocol/sdk/client/index.js': 'mcp-client' },
  bundles: [{ entry: 'src/processes/guest/session/main.ts', out: 'guest-session.js' }],
};

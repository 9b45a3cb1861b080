// The entry of dist/lib-mcp.js: one file, since the client and the server share most of their code.
export { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
export { Server } from '@modelcontextprotocol/sdk/server/index.js';
export * from '@modelcontextprotocol/sdk/types.js';

// The entry of dist/lib-mcp.js: one file, since the client and the server share most of their code.
export { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
export {
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  isSpecType,
  localhostAllowedHostnames,
  parseJSONRPCMessage,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
export { serveStdio } from '@modelcontextprotocol/server/stdio';

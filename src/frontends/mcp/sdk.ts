// The build gives this file a bundle of its own, so that no other command pays for parsing the SDK.
export { Server } from '@modelcontextprotocol/sdk/server/index.js';
export {
  JSONRPCMessageSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';

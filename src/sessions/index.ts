export type { Sandbox, ToolCallOptions, ToolInfo } from './backend';
export { createEnvironmentManager, type EnvironmentManager } from './environment-manager';
export type { SessionIds } from './key';
export type { ConnectRequest } from './request';
export type { McpContent, McpResult } from './results';
export { SandboxService, type SandboxServiceOptions } from './service';

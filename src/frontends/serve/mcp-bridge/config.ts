import fs from 'node:fs';
import { isRecord } from '../../../base/json';
import { shippedFile } from '../../../shipped';
import { isStringRecord } from '../../../store/formats';
import { Arguments } from '../arguments';
import { Refusal } from '../request';

export interface BridgeTarget {
  url: string;
  headers: Record<string, string>;
  /** Otherwise the older transport, with one event stream. */
  isStreamable: boolean;
}

/**
 * Turns the config of an MCP server at a URL into that of a stdio proxy. The proxy runs inside the sandbox, so a client
 * reaches only the hosts that its session may.
 */
export function asProgram(config: unknown): unknown {
  if (!isRecord(config) || config.command != null || config.url == null) return config;
  const given = new Arguments(config);
  const headers = given.object('headers', {});
  if (!isStringRecord(headers)) throw new Refusal('The values in headers must be text.');
  const isStreamable = /^(?:streamable[-_]?)?http$/i.test(given.text('type', 'sse'));
  const target: BridgeTarget = { url: given.text('url'), headers, isStreamable };
  // The sandbox can't see Toolcrib's own files.
  const source = fs.readFileSync(shippedFile('mcp-bridge.js'), 'utf8');
  return { command: process.execPath, args: ['-e', source], env: { MCP_TARGET: JSON.stringify(target) } };
}

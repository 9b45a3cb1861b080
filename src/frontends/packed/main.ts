#!/usr/bin/env node
// The program of a pack: an MCP server on standard input and output.
import { ToolcribError } from '../../base/errors';
import type { LogEntry } from '../../model/outcome';
import { shippedFile } from '../../shipped';
import { readJson } from '../../store/disk';
import { boundedLog } from '../mcp/bounded-log';
import type { Identity } from '../mcp/server';
import { serve } from '../mcp/stdio';
import { WorkspaceTools } from '../mcp/workspace-tools';
import { openPack } from './packed-workspace';

/** How long the end waits for a client to read standard error. */
const LAST_LOGS_MS = 1000;

const onLog = boundedLog(process.stderr, ({ level, message }: LogEntry) =>
  process.stderr.write(`${level}: ${message}\n`),
);
const onWarning = (message: string) => onLog({ level: 'warn', message });

async function main(): Promise<void> {
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => interruption.abort());
  process.stderr.on('error', () => {});
  if (process.stdin.isTTY)
    onLog({ level: 'info', message: 'This is an MCP server, for an agent to start. Ctrl-C ends it.' });

  const { workspace, offers } = openPack(shippedFile('..'), onWarning);
  const { name, version } = readJson<Identity>(shippedFile('..'), 'package.json');
  const tools = new WorkspaceTools(workspace, { env: {}, only: offers, onLog });
  try {
    const { sandbox, reason } = await workspace.doctor();
    if (sandbox !== 'os') onWarning(`The sandbox here stops accidents, not attacks. ${reason}`);
    await serve(tools, {
      input: process.stdin,
      output: process.stdout,
      signal: interruption.signal,
      identity: { name, version },
      onWarning,
    });
  } finally {
    tools.dispose();
    await workspace.close();
    setTimeout(() => process.exit(), LAST_LOGS_MS).unref();
  }
}

main().catch((thrown: unknown) => {
  const { message, hint } = ToolcribError.from(thrown);
  onLog({ level: 'error', message: `${message} ${hint}` });
  process.exitCode = 1;
});

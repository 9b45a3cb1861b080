import { CONFIG_FILE } from '../../model/server';
import type { Format } from '../format';

/** Its scripts come from toolcrib.json and from the servers themselves, so it reads no source file. */
export const server: Format = {
  name: 'server',
  summary: `a tool of an MCP server that ${CONFIG_FILE} names`,
  mayMatch: () => false,
  guessKind: () => undefined,
  read: () => [],
  withReport: (script) => script,
  templates: [],
};

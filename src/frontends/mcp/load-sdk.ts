import { createRequire } from 'node:module';
import { shippedFile } from '../../shipped';

export function loadSdk(): typeof import('./sdk') {
  return createRequire(__filename)(shippedFile('lib-mcp-server.js')) as typeof import('./sdk');
}

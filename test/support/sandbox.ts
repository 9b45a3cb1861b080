import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { Workspace } from '../../src/workspace';
import { makeFolder } from './folders';

/** The levels that this system must offer. On Linux a missing bubblewrap fails the tests. */
export const LEVELS = process.platform === 'linux' ? ['os', 'process'] : ['process'];

/** A PromptX tool whose `execute(params, context)` has this body, with `fs` at hand. */
export function toolWith(body, members = '') {
  return `const fs = require('fs');
module.exports = { getMetadata() { return {}; }, ${members}
  async execute(params, context) { ${body} } };`;
}

/** Declares `suite` once for each level. It gets `open(files)`, whose workspaces are closed after each test. */
export function atEachLevel(title, suite, make = (options) => new Workspace(options)) {
  for (const level of LEVELS) {
    describe(`${title}, at level ${level}`, () => {
      const opened = [];
      const before = process.env.TOOLCRIB_SANDBOX;
      beforeEach(() => void (process.env.TOOLCRIB_SANDBOX = level));
      afterEach(async () => {
        await Promise.all(opened.splice(0).map((workspace) => workspace.close()));
        if (before === undefined) delete process.env.TOOLCRIB_SANDBOX;
        else process.env.TOOLCRIB_SANDBOX = before;
      });
      suite(level, (files, options = {}) => {
        opened.push(make({ root: makeFolder(files), home: makeFolder(), ...options }));
        return opened.at(-1);
      });
    });
  }
}

export function valueOf(outcome) {
  assert.equal(outcome.ok, true, JSON.stringify(outcome));
  return outcome.value;
}

/** An HTTP server on loopback that answers "reached" and counts its connections. */
export async function startServer(
  listener = (_request, response) => response.end('reached'),
  host = '127.0.0.1',
) {
  const server = http.createServer(listener).unref();
  await once(server.listen(0, host), 'listening');
  const { port } = server.address();
  const handle = { port, url: `http://${host}:${port}/`, connections: 0, close: () => server.close() };
  server.on('connection', () => handle.connections++);
  return handle;
}

/** The live processes whose command line or environment contains `text`. Linux only. */
export function processesWith(text) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return (
        Number(pid) &&
        ['cmdline', 'environ'].some((name) => fs.readFileSync(`/proc/${pid}/${name}`).includes(text))
      );
    } catch {
      return false;
    }
  });
}

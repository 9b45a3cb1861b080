import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { SandboxService } from '../../src/frontends/library/sessions';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { toolWith, valueOf } from '../support/sandbox';

/** Shared, so that the two MCP servers are installed once. */
export const HOME = makeFolder();

/** Seconds to sleep, in digits by which this run's processes can be found. */
export const FOREVER = `86400.${process.pid}7`;

export const TOOLS = {
  'count.tool.js': toolWith(`const count = ((await this.api.storage.getItem('count')) ?? 0) + 1;
    await this.api.storage.setItem('count', count);
    return { count };`),
  'peek.tool.js': toolWith(`return { cwd: process.cwd(), text: fs.readFileSync(params.file, 'utf8') };`),
  'get.tool.js': toolWith('return (await fetch(params.url)).text();'),
};

export const ECHO_SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'e', version: '1' } },
    'tools/list': { tools: [{ name: 'greet', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: process.env.GREETING + ' from ' + process.cwd() }] },
  }[method];
  if (id !== undefined) console.log('a banner\\n' + JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

export const sessionFolders = (home) => {
  const folder = path.join(home, 'sessions');
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
};

export const textOf = (outcome) => outcome.value.content.map(({ text = '' }) => text).join('\n');

/** The items of a shell's or a cell's result, by their label. */
export const streamsOf = (outcome) =>
  Object.fromEntries(valueOf(outcome).content.map(({ description, text }) => [description, text]));

export const sh = async (box, command, options?) =>
  streamsOf(await box.callTool('run_shell_command', { command }, options));
export const py = async (box, code, options?) =>
  streamsOf(await box.callTool('run_ipython_cell', { code }, options));

export function codeOf(outcome) {
  assert.equal(outcome.ok, false, JSON.stringify(outcome));
  return outcome.error.code;
}

/** Gives `start(options)`, whose services are stopped after each test. */
export function servicesForEachTest(defaults = () => ({})) {
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map((service) => service.stop())));
  return async (options = {}) => {
    const service = new SandboxService({ home: HOME, ...defaults(), ...options });
    started.push(service);
    await service.start();
    return service;
  };
}

/** A real `toolcrib serve`. Gives the options of a client, and `close`. */
export async function serve(workspace, hosts, flags = []) {
  const allow = hosts.flatMap((host) => ['--allow-net', host]);
  const { child, printed, ended } = commandLine(workspace, { home: HOME }).start([
    'serve',
    '--port',
    '0',
    '--token',
    'open-sesame',
    ...allow,
    ...flags,
  ]);
  const address = () => /listening on (\S+)/.exec(printed.stdout)?.[1];
  while (!address()) {
    await Promise.race([once(child.stdout, 'data'), ended]);
    assert.equal(child.exitCode, null, printed.stderr);
  }
  return { options: { baseUrl: address(), bearerToken: 'open-sesame' }, close: () => (child.kill(), ended) };
}

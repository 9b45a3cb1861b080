import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import { addFolder, removeFolders, typeInto } from '../support/host';
import { toolSource } from '../support/tools';
import { until } from '../support/until';

const FILES = {
  'notes.txt': 'private',
  'word.js': "module.exports = 'old';",
  'again.tool.js': toolSource(
    'again',
    `const n = (this.api.storage.getItem(params.run) ?? 0) + 1;
    this.api.storage.setItem(params.run, n);
    return [require('./word'), n];`,
  ),
  'half.ts': 'export function half(n: number): number {\n  return n / 2;\n}\n',
  'halve.tool.js': `const { half } = require('./half');
const loaded = 'at load';
module.exports = {
  getMetadata: () => ({ id: 'halve' }),
  execute({ n }) {
    const result = half(n);
    return require('fs').readFileSync('notes.txt', 'utf8') + result + loaded;
  },
};
`,
};

describe('toolcrib.debugTool with arguments', () => {
  let root, tracker, listeners;
  // Not activeDebugSession, which can go on naming a parent that ended just after its child.
  const [started, ended] = [new Set(), new Set()];
  const allHaveEnded = () => [...started].every((id) => ended.has(id));
  before(async () => {
    root = await addFolder(FILES);
    listeners = vscode.Disposable.from(
      vscode.debug.onDidStartDebugSession(({ id }) => started.add(id)),
      vscode.debug.onDidTerminateDebugSession(({ id }) => ended.add(id)),
    );
  });
  after(async () => {
    listeners.dispose();
    tracker?.dispose();
    vscode.debug.removeBreakpoints(vscode.debug.breakpoints);
    await removeFolders(root);
  });

  it('stops in top-level code, in JavaScript and in an imported file, and keeps the file walls', async () => {
    const places = [
      ['halve.tool.js', 2],
      ['half.ts', 2],
      ['halve.tool.js', 7],
    ];
    const locationOf = ([file, line]) =>
      new vscode.Location(vscode.Uri.file(path.join(root, file)), new vscode.Position(line - 1, 0));
    vscode.debug.addBreakpoints(places.map((place) => new vscode.SourceBreakpoint(locationOf(place))));
    const stops = [];
    tracker = vscode.debug.registerDebugAdapterTrackerFactory('*', {
      createDebugAdapterTracker: (session) => ({
        async onDidSendMessage({ event, body }) {
          if (event !== 'stopped') return;
          const [{ source, line }] = (await session.customRequest('stackTrace', { threadId: body.threadId }))
            .stackFrames;
          stops.push([path.basename(source.path), line]);
          await session.customRequest('continue', { threadId: body.threadId });
        },
      }),
    });
    const { error, denied } = await vscode.commands.executeCommand('toolcrib.debugTool', 'halve', { n: 8 });
    assert.deepEqual(stops, places, error?.message);
    assert.equal(error.code, 'PERMISSION_DENIED');
    assert.deepEqual(denied, [{ permission: 'read', target: path.join(root, 'notes.txt') }]);
  });

  it('ends the call where it stands when the debugger is stopped', async () => {
    tracker?.dispose();
    tracker = vscode.debug.registerDebugAdapterTrackerFactory('*', {
      createDebugAdapterTracker: (session) => ({
        onDidSendMessage: ({ event }) => event === 'stopped' && vscode.debug.stopDebugging(session),
      }),
    });
    const top = new vscode.Location(
      vscode.Uri.file(path.join(root, 'halve.tool.js')),
      new vscode.Position(5, 0),
    );
    vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(top)]);
    const { error, denied } = await vscode.commands.executeCommand('toolcrib.debugTool', 'halve', { n: 8 });
    assert.deepEqual([error.code, denied], ['CANCELLED', undefined]);
  });

  it('starts the call anew at Restart, with the edits since, and stops at the breakpoint again', async () => {
    tracker?.dispose();
    await until('the last debugger to end', allHaveEnded);
    const run = randomUUID();
    const file = path.join(root, 'again.tool.js');
    const line = new vscode.Location(vscode.Uri.file(file), new vscode.Position(5, 0));
    vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(line)]);
    const stops = [];
    tracker = vscode.debug.registerDebugAdapterTrackerFactory('*', {
      createDebugAdapterTracker: (session) => ({
        onDidSendMessage: ({ event, body }) => event === 'stopped' && stops.push({ session, ...body }),
      }),
    });
    const running = vscode.commands.executeCommand('toolcrib.debugTool', 'again', { run });
    await until('the breakpoint', () => stops.length === 1 && vscode.debug.activeStackItem);
    await until('the debugger to show it', () => vscode.window.activeTextEditor?.document.fileName === file);
    await typeInto(path.join(root, 'word.js'), `module.exports = '${run}';`);
    await vscode.commands.executeCommand('workbench.action.debug.restart');
    const { session, threadId } = await until('the breakpoint again', () => stops[1]);
    await session.customRequest('continue', { threadId });
    // The first call never got past the breakpoint.
    assert.deepEqual((await running).value, [run, 1]);
    await until('the debugger to end', allHaveEnded);
  });
});

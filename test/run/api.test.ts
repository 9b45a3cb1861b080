import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { changeVariables } from '../../src/access/variables';
import { acquireLock } from '../../src/store/lock';
import { Store } from '../../src/store/store';
import { assertFails, tool, useWorkspace, valueOf } from './setup';

describe('this.api', () => {
  const world = useWorkspace();

  it('streams logs and progress in order', async () => {
    const levels = ['trace', 'debug', 'info', 'log', 'warn', 'error', 'fatal'];
    const [logs, steps] = [[], []];
    const body = `for (const level of params.levels) this.api.logger[level](level, { n: 1 });
      context.onProgress({ step: 1, total: 2, message: 'half' });`;
    await world.value(
      tool(body),
      { levels },
      { onLog: ({ level, message }) => logs.push([level, message]), onProgress: (step) => steps.push(step) },
    );
    assert.deepEqual(
      logs,
      levels.map((level) => [level === 'log' ? 'info' : level, `${level} { n: 1 }`]),
    );
    assert.deepEqual(steps, [{ step: 1, total: 2, message: 'half' }]);
  });

  it('takes variables from the caller, the store and the defaults', async () => {
    const schema = `getSchema() { return { parameters: { type: 'object' }, environment: { type: 'object', properties: { CITY: { default: 'Oslo' }, USER_ID: {} }, required: ['USER_ID'] } }; }`;
    const body = `const env = this.api.environment; if (params.op) await env[params.op](...params.args);
      return [env.getAll(), env.get('CITY'), env.has('A'), process.env.A];`;
    assertFails(await world.run(tool(body, schema)), {
      code: 'MISSING_ENV_VAR',
      hint: /env set \S*main\S* USER_ID/,
    });
    const run = async (op, ...args) => valueOf(await world.again({ op, args }, { env: { USER_ID: 'u' } }));
    await run('setAll', { A: 1, CITY: 'Rome' });
    assert.deepEqual(await run(), [{ A: '1', CITY: 'Rome', USER_ID: 'u' }, 'Rome', true, '1']);
    assert.deepEqual(await run('delete', 'A'), [{ CITY: 'Rome', USER_ID: 'u' }, 'Rome', false, null]);
    await run('clear');
    assert.deepEqual(await run(), [{ CITY: 'Oslo', USER_ID: 'u' }, 'Oslo', false, null]);
  });

  it('reloads a variable that was changed during the call', async () => {
    const body = `const before = this.api.environment.get('A');
      await this.api.environment.set('GONE', 1);
      context.onProgress('change it now');
      while (this.api.environment.get('A') !== 'new') await this.api.environment.reload();
      return [before, this.api.environment.getAll(), process.env.A];`;
    const file = path.join(world.root, 'main.tool.js');
    const onProgress = () => changeVariables(new Store(world.home), file, { GONE: undefined, A: 'new' });
    assert.deepEqual(await world.value(tool(body), {}, { onProgress }), [null, { A: 'new' }, 'new']);
  });

  it("has the loader and the version of PromptX's API", async () => {
    const body = `return [this.api.getVersion(), (await this.api.moduleImport.import('node:path')).posix.sep];`;
    assert.deepEqual(await world.value(tool(body)), ['2.0.0', '/']);
  });

  it('keeps the file at getStoragePath up to date, also in later processes', async () => {
    const body = `const { storage } = this.api, seen = [];
      storage.setItem('a', 1);
      const file = storage.getStoragePath();
      for (const step of [() => {}, () => storage.setItem('b', 2), () => storage.removeItem('a'), storage.clear]) {
        step();
        seen.push(JSON.parse(require('fs').readFileSync(file)));
      }
      return { file, seen };`;
    const { file, seen } = await world.value(tool(body));
    assert.deepEqual(seen, [{ a: 1 }, { a: 1, b: 2 }, { b: 2 }, {}]);
    await world.value(tool(`this.api.storage.setItem('c', 3);`));
    valueOf(
      await world.run(
        tool(`this.api.storage.setItem('dry', this.api.storage.getStoragePath());`),
        {},
        { dryRun: true },
      ),
    );
    assert.deepEqual(JSON.parse(fs.readFileSync(file, 'utf8')), { c: 3 });
    assert.deepEqual(fs.readdirSync(path.dirname(file)), [path.basename(file)]);
  });

  it("writes the logger's lines, masked, to the file at getLogPath, once a script has asked for it", async () => {
    const folder = await world.value(tool(`this.api.logger.info('unasked'); return this.__toolDir;`));
    assert.deepEqual(fs.readdirSync(folder), []);
    const body = `const { logger } = this.api;
      logger.info('before', params.password);
      const file = logger.getLogPath();
      console.log('not of the logger');
      logger.log('WARN', 'after');
      return [file, require('fs').readFileSync(file, 'utf8')];`;
    const [file, text] = await world.value(tool(body), { password: 'open-sesame' });
    assert.equal(file, path.join(folder, 'logs', 'execute.log'));
    assert.match(text, /^\S+Z \[INFO\] before .+\n\S+Z \[WARN\] after\n$/);
    assert.doesNotMatch(text, /open-sesame/);
    await world.value(tool(`this.api.logger.error('x'.repeat(2 ** 20)); this.api.logger.log('error');`));
    assert.match(fs.readFileSync(`${file}.1`, 'utf8'), /after\n\S+Z \[ERROR\] x/);
    assert.match(fs.readFileSync(file, 'utf8'), /^\S+Z \[INFO\] error\n$/);
  });

  it("switches the bridge's mode for one call, and never out of a dry run", async () => {
    const bridges = `getBridges() { return { a: { real: () => 'real', mock: (args) => args ?? 'mock' }, b: { real() {} } }; },
      getMockArgs() { return 'given'; }`;
    const body = `const { bridge } = this.api;
      if (params.all) return [await bridge.dryRunAll(), bridge.getBridgeOperations()];
      if (params.mode) bridge.setMode(params.mode);
      return [bridge.getMode(), await bridge.execute('a')];`;
    assert.deepEqual(await world.value(tool(body, bridges), { mode: 'dryrun' }), ['dryrun', 'mock']);
    assert.deepEqual(valueOf(await world.again({})), ['execute', 'real']);
    assert.deepEqual(valueOf(await world.again({ mode: 'execute' }, { dryRun: true })), ['dryrun', 'mock']);
    assertFails(await world.again({ mode: 'fast' }), { code: 'TOOL_FAILED', message: /no mode "fast"/ });
    const [{ summary, results }, operations] = valueOf(await world.again({ all: true }));
    assert.deepEqual(summary, { total: 2, success: 1, failed: 1 });
    assert.deepEqual([results.a.result, results.b.error.code], ['given', 'NO_BRIDGE_IMPLEMENTATION']);
    assert.deepEqual(operations[1], { operation: 'b', hasReal: true, hasMock: false });
  });

  it('masks a secret in logs, progress and every part of an error', async () => {
    const seen = [];
    const options = {
      env: { API_TOKEN: 'hunter2-secret' },
      onLog: (entry) => seen.push(entry),
      onProgress: (step) => seen.push(step),
    };
    const body = `const s = process.env.API_TOKEN; console.log(s); context.onProgress({ message: s }); throw Object.assign(new Error(s), { hint: s, code: s });`;
    const validate = `validate: (params) => ({ valid: !params.bad, errors: ['refused ' + process.env.API_TOKEN] })`;
    seen.push(await world.run(tool(body, validate), {}, options), await world.again({ bad: true }, options));
    assert.equal(seen.length, 4);
    for (const item of seen) assert.match(JSON.stringify(item), /^(?!.*hunter2).*••••••/);
  });

  it('keeps storage across versions of a script, up to its limit', async () => {
    const using = (body) => tool(`const s = this.api.storage; ${body}`);
    await world.value(
      using(`s.setItem('a', { n: [1] }); s.setItem('b', 2); s.setItem('c', 3); s.removeItem('c');`),
    );
    assertFails(await world.run(using(`s.setItem('big', 'x'.repeat(11 * 2 ** 20));`)), { code: 'TOO_LARGE' });
    const read = `return [s.getAll(), s.getItem('b'), s.getItem('constructor'), s.hasItem('c'), s.keys(), s.key(1), s.length, (s.clear(), s.length)];`;
    assert.deepEqual(await world.value(using(read)), [
      { a: { n: [1] }, b: 2 },
      2,
      null,
      false,
      ['a', 'b'],
      'b',
      2,
      0,
    ]);
  });

  it('loses no storage update among concurrent calls', async () => {
    await world.value(
      tool(`const s = this.api.storage; const n = s.getItem('n') ?? 0; s.setItem('n', n + 1); return n;`),
    );
    const counts = (await Promise.all(Array.from({ length: 12 }, () => world.again()))).map(valueOf);
    assert.deepEqual(
      counts.sort((a, b) => a - b),
      Array.from({ length: 12 }, (_, index) => index + 1),
    );
  });

  it('uses mocks and throwaway storage in a dry run', async () => {
    const bridges = `getBridges() { return { send: { real: async (n, api) => api.getInfo().id + n, mock: (n) => 'mock' + n } }; }`;
    const body = `const { bridge, storage } = this.api; storage.setItem('n', storage.getItem('n') + 1);
      return [await bridge.execute(params.op ?? 'send', storage.getItem('n')), bridge.isDryRun()];`;
    assert.deepEqual(await world.value(tool(body, bridges), {}, { dryRun: true }), ['mock1', true]);
    assert.deepEqual(valueOf(await world.again()), ['main1', false]);
    assertFails(await world.again({ op: 'other' }), { message: /no bridge "other"/ });
  });

  it('says when a dry run has no bridges', async () => {
    const logs = [];
    await world.value(tool(''), {}, { dryRun: true, onLog: ({ message }) => logs.push(message) });
    assert.match(logs.join(), /no bridges/);
  });

  it('gives a script its name and a writable folder', async () => {
    const body = `const { id, sandboxPath, runtime } = this.api.getInfo(); const fs = require('fs');
      fs.writeFileSync(sandboxPath + '/note', 'kept');
      return [id, this.__toolName, runtime.node, fs.readFileSync(this.__toolDir + '/note', 'utf8')];`;
    assert.deepEqual(await world.value(tool(body)), ['main', 'main', process.version, 'kept']);
  });

  it('calls other tools, to a bounded depth', async () => {
    const files = {
      'main.tool.js': tool('return this.api.callTool(params.name, params);'),
      'double.tool.js': tool('return params.n * 2;'),
      'broken.tool.js': tool('throw new Error("oops");'),
    };
    assert.equal(await world.value(files, { name: 'double', n: 4 }), 8);
    assertFails(await world.again({ name: 'broken' }), { code: 'TOOL_FAILED', message: 'broken: oops' });
    assertFails(await world.again({ name: 'doubel' }), { code: 'TOOL_FAILED', scriptCode: 'NOT_FOUND' });
    assertFails(await world.again({ name: 'main' }), { code: 'TOO_LARGE' });
  });

  for (const [how, work] of Object.entries({
    awaiting: 'await new Promise((resolve) => setTimeout(resolve, 800));',
    computing: 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 800);',
  })) {
    it(`counts every call that succeeds after ${how} between a read and a write of the storage`, async () => {
      const body = `const s = this.api.storage; const n = s.getItem('n') ?? 0;
        if (params.add) { ${work} s.setItem('n', n + 1); } return n;`;
      await world.value(tool(body));
      const calls = Array.from({ length: 4 }, () => world.again({ add: true }, { timeoutMs: 60_000 }));
      const outcomes = await Promise.all(calls);
      const failed = outcomes.filter(({ ok }) => !ok);
      for (const outcome of failed) assertFails(outcome, { scriptCode: 'DATABASE_BUSY' });
      assert.ok(failed.length < 4);
      assert.equal(valueOf(await world.again()), 4 - failed.length);
    });
  }

  it('frees the storage while a call that has read it awaits something', async () => {
    const body = `this.api.storage.getItem('config');
      await null;
      context.onProgress('working');
      await new Promise((resolve) => setTimeout(resolve, 600_000));`;
    const stop = new AbortController();
    let reader;
    await new Promise(
      (onProgress) => (reader = world.run(tool(body), {}, { onProgress, signal: stop.signal })),
    );
    const folder = new Store(world.home).stateFolderOf(path.join(world.root, 'main.tool.js'));
    assert.ok(fs.existsSync(folder));
    const turn = await acquireLock(path.join(folder, 'storage-turn.lock'), {
      signal: AbortSignal.timeout(10_000),
    });
    turn.release();
    stop.abort();
    assertFails(await reader, { code: 'CANCELLED' });
  });

  it('refuses a storage write over a change that the call has not seen', async () => {
    const body = `const s = this.api.storage;
      if (params.set) return s.setItem('n', params.set);
      if (!params.read) return s.getItem('n');
      s[params.read]('n');
      await this.api.callTool('main', { set: params.read + params.write });
      return s[params.write]('n', 'stale');`;
    await world.value(tool(body));
    for (const [read, write] of [
      ['getItem', 'setItem'],
      ['getAll', 'setItem'],
      ['hasItem', 'removeItem'],
      ['getAll', 'clear'],
    ]) {
      assertFails(await world.again({ read, write }), { scriptCode: 'DATABASE_BUSY', message: /item "n"/ });
      assert.equal(valueOf(await world.again()), read + write);
    }
    assert.equal(valueOf(await world.again({ read: 'getSize', write: 'getItem' })), 'getSizegetItem');
  });

  it('lets one call signal through the storage to another that keeps reading it', async () => {
    const body = `const s = this.api.storage; if (params.stop) return s.setItem('stop', true);
      while (!s.getItem('stop')) { context.onProgress('polling'); await new Promise((resolve) => setTimeout(resolve, 50)); }
      return 'stopped';`;
    let polling;
    await new Promise(
      (onProgress) => (polling = world.run(tool(body), {}, { onProgress, timeoutMs: 60_000 })),
    );
    valueOf(await world.again({ stop: true }, { timeoutMs: 8000 }));
    assert.equal(valueOf(await polling), 'stopped');
  });
});

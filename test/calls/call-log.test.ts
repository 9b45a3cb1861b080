import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CALL_LOG_LIMITS, CallLog, callLogFolder } from '../../src/store/call-log';
import { makeFolder } from '../support/folders';

const ROOT = path.resolve('/projects/shop');
const callOf = (number, more = {}) => ({
  id: `${number}`,
  at: new Date(1_800_000_000_000 + number).toISOString(),
  tool: 't',
  source: 'mcp',
  params: {},
  outcome: { ok: true, value: null, durationMs: 1 },
  ...more,
});
const idsIn = (log) => log.read().map(({ id }) => Number(id));

describe('The call log on disk', () => {
  let home, log;
  const files = () => fs.readdirSync(callLogFolder(home)).map((name) => path.join(callLogFolder(home), name));
  beforeEach(() => (log = new CallLog((home = makeFolder()), ROOT)));

  it('merges the calls of several writers, newest first, and sees later ones', () => {
    const [other, reader] = [new CallLog(home, ROOT), new CallLog(home, ROOT)];
    [log, other, log].forEach((writer, number) => writer.append(callOf(number)));
    assert.deepEqual(idsIn(reader), [2, 1, 0]);
    other.append(callOf(3));
    assert.deepEqual(idsIn(reader), [3, 2, 1, 0]);
    if (process.platform !== 'win32') assert.equal(fs.statSync(files()[0]).mode & 0o777, 0o600);
  });

  it("stays within its size by dropping the oldest calls, and none of another workspace's", () => {
    const neighbour = new CallLog(home, `${ROOT}-2`);
    neighbour.append(callOf(0));
    for (let number = 1; number <= 120; number++) log.append(callOf(number, { params: 'x'.repeat(100_000) }));
    assert.ok(files().reduce((sum, file) => sum + fs.statSync(file).size, 0) <= CALL_LOG_LIMITS.bytes);
    const ids = idsIn(log);
    assert.ok(ids.length >= 60);
    assert.deepEqual(
      ids,
      ids.map((_, at) => 120 - at),
    );
    assert.deepEqual(idsIn(neighbour), [0]);
  });

  it('drops the calls of too many starts, and old ones of any workspace', () => {
    new CallLog(home, `${ROOT}-2`).append(callOf(0));
    fs.utimesSync(files()[0], 0, 0);
    for (let number = 1; number <= CALL_LOG_LIMITS.segments + 3; number++)
      new CallLog(home, ROOT).append(callOf(number));
    assert.equal(files().length, CALL_LOG_LIMITS.segments);
  });

  it("skips damaged and unfinished lines, and a newer Toolcrib's file", () => {
    log.append(callOf(1));
    const [file] = files();
    const last = `${JSON.stringify(callOf(3))}\n`;
    fs.appendFileSync(file, `{"id":\n\0\0\n{"id":"7"}\n${JSON.stringify(callOf(2))}\n${last.slice(0, 20)}`);
    const newer = `${JSON.stringify({ version: 2, workspace: ROOT })}\n${JSON.stringify(callOf(9))}\n`;
    fs.writeFileSync(path.join(callLogFolder(home), 'newer.jsonl'), newer);
    assert.deepEqual(idsIn(log), [2, 1]);
    fs.appendFileSync(file, last.slice(20));
    assert.deepEqual(idsIn(log), [3, 2, 1]);
  });

  it('goes on after another process has cleared it', () => {
    log.append(callOf(1));
    assert.deepEqual(idsIn(log), [1]);
    new CallLog(home, ROOT).clear();
    log.append(callOf(2));
    assert.deepEqual(idsIn(log), [2]);
  });

  it('has the calls of its scripts that were served from a folder above or below', () => {
    const above = new CallLog(home, path.dirname(ROOT));
    above.append(callOf(1, { file: path.join(ROOT, 't.tool.js') }));
    above.append(callOf(2, { file: path.join(`${ROOT}-2`, 't.tool.js') }));
    new CallLog(home, path.join(ROOT, 'tools')).append(callOf(3));
    assert.deepEqual(idsIn(log), [3, 1]);
  });
});

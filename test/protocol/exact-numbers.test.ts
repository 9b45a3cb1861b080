import assert from 'node:assert/strict';
import fc from 'fast-check';
import { roundedNumbersIn, roundingOf } from '../../src/base/exact-numbers';
import { readText, writeText } from '../../src/processes/webview/panel/form/entered';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { promptxTool } from '../cli/tools';

const ID = '1234567890123456789';

describe('a number that would be rounded', () => {
  it('is one that loses digits before the point, or overflows', () => {
    assert.deepEqual([ID, `-${ID}`, '9007199254740993', '12345678901234567.25', '1e999'].map(roundingOf), [
      '1234567890123456800',
      '-1234567890123456800',
      '9007199254740992',
      '12345678901234568',
      'Infinity',
    ]);
    for (const kept of [
      '9007199254740992',
      '+09007199254740992.0',
      `1${'0'.repeat(30)}`,
      '6.02e23',
      '3.14159265358979323846',
    ])
      assert.equal(roundingOf(kept), undefined, kept);
  });

  it('is found in JSON, but not inside its strings', () => {
    const json = `{"a\\"${ID}": "\\\\", "b": ["${ID}", ${ID}]}`;
    assert.deepEqual(
      roundedNumbersIn(json).map(({ offset }) => offset),
      [json.lastIndexOf(ID)],
    );
  });

  it('is never in JSON that JavaScript wrote', () => {
    const written = fc.oneof(
      fc.jsonValue(),
      fc.double(),
      fc.bigInt({ min: 0n, max: 10n ** 22n }).map(Number),
    );
    fc.assert(
      fc.property(written, (value) => assert.deepEqual(roundedNumbersIn(JSON.stringify(value)), [])),
      { seed: 1, numRuns: 500 },
    );
  });

  it('stays text in a field of the form', () => {
    for (const [text, kind] of [
      [ID, 'number'],
      [`+${ID}`, 'number'],
      [ID, 'json'],
      [`{"id": ${ID}}`, 'json'],
    ]) {
      assert.equal(readText(text, kind), text);
      assert.equal(writeText(text, kind), text);
    }
  });

  it('is refused by the command line, which takes it as text', async () => {
    const cli = commandLine(makeFolder({ 'echo.tool.js': promptxTool('echo', 'return params;') }));
    const { code, document } = await cli.json(['run', 'echo', '--params', `{"id": ${ID}}`]);
    assert.deepEqual([code, document.error.code], [1, 'INVALID_PARAMS']);
    assert.match(document.error.message, /1234567890123456789 in --params would become 1234567890123456800/);
    const quoted = await cli.json(['run', 'echo', '--params-file', '-'], { input: `{"id": "${ID}"}` });
    assert.deepEqual(quoted.document.value, { id: ID });
  });
});

import assert from 'node:assert/strict';
import path from 'node:path';
import { dependencyProblem } from '../../src/model/dependencies';
import { manualOf } from '../../src/catalog/manual';
import { readScript } from './setup';
import { decodeSource } from '../../src/base/text';
import { declaredVariables, isSecretVariable } from '../../src/model/variables';
import { makeFolder } from '../support/folders';

describe('decodeSource', () => {
  it('gives the same text for each way of saving it', () => {
    const text = '// 汉字 😀\r\n';
    const little = (content) => Buffer.from(content, 'utf16le');
    for (const content of [text, `\uFEFF${text}`]) {
      for (const bytes of [Buffer.from(content), little(content), little(content).swap16()]) {
        const before = Buffer.from(bytes);
        assert.equal(decodeSource(bytes), text);
        assert.deepEqual(bytes, before);
      }
    }
    assert.equal(decodeSource(Buffer.alloc(0)), '');
  });
});

describe('dependencyProblem', () => {
  it('accepts what a registry serves', () => {
    for (const range of ['^1.2.3', '>=1 <2', '*', '', 'latest', 'npm:@a/b@^2']) {
      for (const name of ['@scope/name', 'JSONStream'])
        assert.equal(dependencyProblem(name, range), undefined);
    }
  });

  it('refuses other sources, bad ranges and bad names', () => {
    for (const range of [
      'github:a/b',
      'a/b',
      'file:../x',
      '..',
      'https://a.test/x',
      'x.tgz',
      'workspace:*',
      'npm:a@b/c',
    ]) {
      assert.match(dependencyProblem('a', range), /only from a registry/, range);
    }
    for (const range of ['^^1', '1.2.3 oops'])
      assert.match(dependencyProblem('a', range), /not a valid version range/);
    for (const name of ['', '../a', 'a b', '-g', 'a/b', '@a'])
      assert.match(dependencyProblem(name, '1'), /package name/);
  });
});

describe('variables', () => {
  const properties = {
    PORT: { default: 80, description: 'Where' },
    PIN: { writeOnly: true },
    DSN: { format: 'password' },
  };
  const script = { environmentSchema: { properties, required: ['PIN', 'api_key'] } };

  it('lists what the environment schema declares', () => {
    assert.deepEqual(declaredVariables(script), [
      { name: 'PORT', description: 'Where', required: false, secret: false, default: '80' },
      { name: 'PIN', required: true, secret: true },
      { name: 'DSN', required: false, secret: true },
      { name: 'api_key', required: true, secret: true },
    ]);
  });

  it('knows a secret by its name or its schema', () => {
    assert.deepEqual(
      [isSecretVariable('MY_TOKEN'), isSecretVariable('PIN'), isSecretVariable('PIN', script)],
      [true, false, true],
    );
  });
});

describe('manualOf', () => {
  it('finds the manual that is referred to or named after the file, and only beside the script', () => {
    const folder = makeFolder({ 'in/a.manual.md': '', 'in/guide.manual.md': '', 'up.manual.md': '' });
    const manual = (stem, name) =>
      manualOf(
        readScript(
          path.join(folder, `in/${stem}.tool.js`),
          `exports.getMetadata = () => ({ manual: '@manual://${name}' });`,
        ),
      );
    assert.equal(manual('a', 'guide'), path.join(folder, 'in/guide.manual.md'));
    assert.equal(manual('a', 'gone'), path.join(folder, 'in/a.manual.md'));
    assert.equal(manual('b', '../up'), undefined);
  });
});

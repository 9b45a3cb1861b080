import assert from 'node:assert/strict';
import path from 'node:path';
import { Option } from 'commander';
import { bin, contributes, exports as entries } from '../../package.json';
import { COMMANDS } from '../../src/frontends/cli/table';
import { ERROR_CODES } from '../../src/base/errors';
import { shippedFile } from '../../src/shipped';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { toolWith, valueOf } from '../support/sandbox';
import { FIXTURES, RELEASES } from './released';
import pinned from './surface.json';

const inPublic = (object, ...names) => names.filter((name) => typeof object[name] === 'function');

async function currentSurface() {
  const library = require(shippedFile('index.js'));
  const body = `return Object.entries(this.api).flatMap(([name, member]) =>
    typeof member === 'function' ? name : Object.keys(member).map((key) => name + '.' + key));`;
  const folder = makeFolder({ 't.tool.js': toolWith(body) });
  const crib = await library.openWorkspace(folder, { home: makeFolder() });
  const scriptApi = valueOf(await crib.run('t'));
  await crib.close();
  const manager = await library.createEnvironmentManager({
    sandboxService: new library.SandboxService({ home: makeFolder() }),
  });
  await manager.close();
  const flagsOf = (row) =>
    (row.takes?.() ?? []).map((part) => (part instanceof Option ? part.long : `<${part.name()}>`));
  const rules = require('node:fs').readFileSync(shippedFile('../docs/rules.md'), 'utf8');
  return {
    entries: [...Object.keys(entries), ...Object.keys(bin)],
    library: Object.keys(library),
    workspace: Object.keys(crib),
    sandboxService: inPublic(new library.SandboxService(), 'start', 'stop', 'connect', 'release', 'health'),
    environmentManager: inPublic(manager, 'connectSandbox', 'releaseSandbox', 'close'),
    scriptApi,
    globalFlags: (await commandLine(folder).run(['--help'])).stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm),
    commands: COMMANDS.map((row) => [row.name, row.alias ?? [], flagsOf(row)].flat().join(' ')),
    errorCodes: ERROR_CODES,
    findingCodes: rules.match(/(?<=^#+ `?)[a-z]+(-[a-z]+)*(?=`?$)/gm),
    editorCommands: contributes.commands.map(({ command }) => command),
    views: Object.values(contributes.views).flatMap((views) => views.map(({ id }) => id)),
    settings: [contributes.configuration].flat().flatMap(({ properties }) => Object.keys(properties)),
    modelTools: contributes.languageModelTools.map(({ name }) => name),
  };
}

/** A command's row becomes one name for each of its aliases, arguments and flags, so that the row can grow. */
function namesIn({ commands, ...parts }) {
  const ofCommand = (row) => {
    const words = row.split(' ');
    const args = words.filter((word) => word.startsWith('<'));
    return words.map(
      (word) => `${words[0]} ${word}${args.includes(word) ? ` at ${args.indexOf(word)}` : ''}`,
    );
  };
  return Object.entries({ commands: commands.flatMap(ofCommand), ...parts }).flatMap(([part, names]) =>
    names.map((name) => `${part}: ${name}`),
  );
}

function lostNames(before, after) {
  const kept = new Set(namesIn(after));
  return namesIn(before).filter((name) => !kept.has(name));
}

describe('The public surface', () => {
  it('is what surface.json pins: add new names there, and remove none', async () => {
    const sorted = (surface) =>
      Object.fromEntries(Object.entries(surface).map(([part, names]) => [part, [...names].sort()]));
    assert.deepEqual(sorted(await currentSurface()), sorted(pinned));
  });

  for (const release of RELEASES) {
    it(`has only grown since ${release}`, () => {
      const released = require(path.join(FIXTURES, release, 'surface.json'));
      assert.deepEqual(lostNames(released, pinned), []);
    });
  }

  it('counts a lost flag, a moved argument and a lost name as losses, and additions as none', () => {
    const before = { commands: ['run tool <a> <b> --x'], views: ['v'] };
    assert.deepEqual(lostNames(before, { commands: ['run tool <a> <b> --y --x'], views: ['v', 'w'] }), []);
    assert.deepEqual(lostNames(before, { commands: ['run tool <b> <a>'] }), [
      'commands: run <a> at 0',
      'commands: run <b> at 1',
      'commands: run --x',
      'views: v',
    ]);
  });
});

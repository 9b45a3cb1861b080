import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../src/sandbox/system-paths';
import { shippedFile } from '../../src/shipped';
import { ATTEMPTS } from '../../src/walls/attempts';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { toolWith } from '../support/sandbox';

const TOOL = { 't.tool.js': toolWith('return 1;') };
const proofsIn = (home) =>
  fs.readdirSync(path.join(home, 'cache')).filter((name) => /^(sandbox|toolcrib)-/.test(name));

/** A command line whose bubblewrap is the real one, with `flags` after Toolcrib's own, and `first` run before it. */
function withBubblewrap(flags, first = '') {
  const bin = makeFolder();
  const home = makeFolder();
  const script = `#!/bin/bash
    echo "$*" | head -c 100000 | tr -d '\\n' >> ${bin}/starts; echo >> ${bin}/starts; ${first}
    for word; do [ "$word" = --chdir ] && words+=(${flags.replaceAll('HOME', home)}); words+=("$word"); done
    exec ${findProgram('bwrap')} "\${words[@]}"`;
  fs.writeFileSync(path.join(bin, 'bwrap'), script, { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}`, TOOLCRIB_SANDBOX: '' };
  const starts = () => fs.readFileSync(path.join(bin, 'starts'), 'utf8').trim().split('\n');
  return { ...commandLine(makeFolder(TOOL), { home, env }), starts };
}

async function assertFallsBack(cli, mechanism, reason) {
  const { document: run } = await cli.json(['run', 't']);
  assert.deepEqual([run.value, run.sandbox], [1, 'process']);
  const { document: doctor } = await cli.json(['doctor']);
  assert.deepEqual([doctor.sandbox, doctor.mechanism], ['process', mechanism]);
  assert.match(doctor.reason, reason);
  assert.doesNotMatch(doctor.hint, /user namespaces/);
  assert.deepEqual(proofsIn(cli.home), []);
}

if (process.platform === 'linux') {
  describe('The probe', () => {
    it('runs once for a home, and its success is remembered', async () => {
      const cli = withBubblewrap('');
      for (const starts of [2, 3]) {
        assert.equal((await cli.json(['run', 't'])).document.sandbox, 'os');
        assert.equal(cli.starts().length, starts);
      }
      assert.equal(proofsIn(cli.home).length, 1);
    });

    for (const [what, flags] of [
      ['read', '--ro-bind HOME HOME'],
      ['read, write', '--bind HOME HOME'],
      ['connection', '--share-net'],
    ]) {
      it(`notices a wall that lets through a ${what}, and keeps the others`, () =>
        assertFallsBack(withBubblewrap(flags), 'bubblewrap', new RegExp(`ungranted ${what}\\.$`)));
    }

    it('notices that a toolbox cannot be read', () =>
      assertFallsBack(
        withBubblewrap('--tmpfs HOME'),
        "Node's permission model",
        /no package loads.*Cannot find module/,
      ));

    it('keeps the other walls where /proc cannot be mounted', () => {
      const refuse = `[[ "$*" == *"--proc /proc"* ]] && { echo "bwrap: Can't mount proc on /newroot/proc: Operation not permitted" >&2; exit 1; }`;
      return assertFallsBack(withBubblewrap('', refuse), 'bubblewrap', /mount proc/);
    });

    it('passes for a Node that reaches its loader through a link, as a snap does', function () {
      const bytes = fs.readFileSync(process.execPath);
      const [loader] = /\/lib[\w/-]*\/ld-[\w.-]+/.exec(bytes.toString('latin1', 0, 4096)) ?? [''];
      const snap = fs.mkdtempSync('/tmp/s');
      try {
        const named = `${snap}/now/ld`;
        if (named.length > loader.length) this.skip();
        fs.mkdirSync(`${snap}/1`);
        fs.symlinkSync('1', `${snap}/now`);
        fs.symlinkSync(loader, `${snap}/1/ld`);
        bytes.write(named.padEnd(loader.length, '\0'), bytes.indexOf(loader));
        fs.writeFileSync(`${snap}/node`, bytes, { mode: 0o755 });
        // A Node that is linked to libraries beside it does not start from elsewhere.
        if (spawnSync(`${snap}/node`, ['--version']).status !== 0) this.skip();
        const env = { ...process.env, TOOLCRIB_HOME: makeFolder(), TOOLCRIB_SANDBOX: '' };
        const { stdout } = spawnSync(`${snap}/node`, [shippedFile('cli.js'), 'doctor', '--json'], {
          env,
          cwd: snap,
        });
        assert.equal(JSON.parse(stdout).sandbox, 'os', String(stdout));
      } finally {
        fs.rmSync(snap, { recursive: true });
      }
    });
  });

  describe('toolcrib doctor --walls', () => {
    it('tries each attempt, and marks what a leaking wall lets through', async function () {
      this.timeout(180_000);
      // Only scripts get the machine's network, so the probe passes.
      const cli = withBubblewrap('$leak', '[[ "$*" == *guest-script* ]] && leak=--share-net');
      const { code, document } = await cli.json(['doctor', '--walls']);
      const named = (test) => document.walls.filter(test).map(({ attempt }) => attempt);
      assert.deepEqual([code, document.sandbox, document.walls.length], [1, 'os', ATTEMPTS.length]);
      // Where Node's permission model covers the network, it still stops a worker.
      const worker = process.allowedNodeEnvironmentFlags.has('--allow-net')
        ? []
        : ['Connect or send UDP from a worker'];
      assert.deepEqual(
        named(({ ok }) => !ok),
        [...worker, 'With `run`: connect from a program'],
      );
      assert.deepEqual(
        named(({ attempt, result }) => result === 'not tried' && !attempt.includes('node:sqlite')),
        [],
      );
    });
  });
}

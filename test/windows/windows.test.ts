import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { realPathToBe, spelledThrough } from '../../src/base/real-path';
import { SandboxService } from '../../src/frontends/library/sessions';
import { ECHO_SERVER, textOf } from '../sessions/setup';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';
import { atEachLevel, toolWith, valueOf } from '../support/sandbox';

/** As `Uri.fsPath` gives it. */
const inEditor = (file) => file[0].toLowerCase() + file.slice(1);

/** A folder for PATH, whose `echo-args.cmd` hands its arguments to Node as `npm.cmd` does. */
function folderWithBatchFile() {
  const bin = path.join(makeFolder(), 'Program Files');
  fs.mkdirSync(bin);
  fs.writeFileSync(path.join(bin, 'echo-args.js'), 'console.log(JSON.stringify(process.argv.slice(2)));');
  fs.writeFileSync(path.join(bin, 'echo-args.cmd'), `@"${process.execPath}" "%~dp0echo-args.js" %*\r\n`);
  return bin;
}

if (process.platform === 'win32') {
  atEachLevel('On Windows', (_level, open) => {
    const { PATH } = process.env;
    afterEach(() => void (process.env.PATH = PATH));

    it('the editor and the core know a file by one path', async () => {
      const { root } = open({ 'Tools/One.tool.js': toolWith('return 1;') });
      const opened = inEditor(root.toUpperCase());
      const workspace = open({}, { root: realPathToBe(opened) });
      const { file } = (await workspace.resolve('One')).script;
      assert.match(file, /^[A-Z]:.*\\Tools\\One\.tool\.js$/);
      for (const spelling of [inEditor(file), file.toLowerCase(), file.replaceAll('\\', '/')])
        assert.equal(realPathToBe(spelling), file);
      assert.equal(spelledThrough(['c:\\elsewhere', opened], file), `${opened}\\Tools\\One.tool.js`);
      // A deleted file keeps the key that its findings have.
      fs.rmSync(path.dirname(file), { recursive: true });
      assert.equal(realPathToBe(inEditor(file)), file);
    });

    it('a granted file opens in any letter case, and its neighbour in none', async () => {
      const workspace = open({
        'Data/Notes.txt': 'granted',
        'Data/Other.txt': 'closed',
        'Out/keep': '',
        't.tool.js': toolWith(`fs.writeFileSync('OUT/New.txt', '');
          return [fs.readFileSync(params.file, 'utf8'), await fs.promises.readFile(params.file, 'utf8'), fs.existsSync(params.file)];`),
      });
      const allow = { read: ['data/NOTES.txt'], write: ['Out'] };
      for (const file of ['DATA/notes.TXT', inEditor(path.join(workspace.root, 'Data', 'Notes.txt'))])
        assert.deepEqual(valueOf(await workspace.run('t', { file }, { allow })), [
          'granted',
          'granted',
          true,
        ]);
      assert.deepEqual(fs.readdirSync(path.join(workspace.root, 'Out')).sort(), ['New.txt', 'keep']);
      const { error } = await workspace.run('t', { file: 'DATA/other.TXT' }, { allow });
      assert.equal(error.code, 'PERMISSION_DENIED');
    });

    it('os.devNull needs no grant', async () => {
      const body = `const { devNull } = require('os'); fs.writeFileSync(devNull, 'x'); return fs.readSync(fs.openSync(devNull), Buffer.alloc(1));`;
      assert.equal(valueOf(await open({ 't.tool.js': toolWith(body) }).run('t')), 0);
    });

    it('api.execute starts a .cmd on PATH, whose arguments stay text', async () => {
      process.env.PATH = `${folderWithBatchFile()};${PATH}`;
      const workspace = open({ 't.tool.js': toolWith(`return this.api.execute('echo-args', params.args);`) });
      const args = ['plain', 'two words', '', 'a&echo b', 'x|y>z', 'say "hi" & go', 'C:\\a b\\', '(1,2)'];
      const { stdout, stderr } = valueOf(await workspace.run('t', { args }, { allow: { run: true } }));
      assert.equal(stdout, JSON.stringify(args), stderr);
      const { error } = await workspace.run('t', { args: ['a\nb'] }, { allow: { run: true } });
      assert.match(error.message, /line break/);
      assert.equal((await workspace.run('t', { args })).error.code, 'PERMISSION_DENIED');
    });

    it('a session starts an added MCP server that is a .cmd on PATH', async () => {
      const bin = folderWithBatchFile();
      fs.writeFileSync(path.join(bin, 'echo-args.js'), ECHO_SERVER);
      process.env.PATH = `${bin};${PATH}`;
      const service = new SandboxService({ home: makeFolder(), unconfined: true });
      await service.start();
      try {
        const [box] = await service.connect({ sessionId: 'one', sandboxTypes: ['base'] });
        await box.addMcpServers({ echo: { command: 'echo-args', env: { GREETING: 'hi' } } });
        assert.match(textOf(await box.callTool('greet')), /^hi from /);
      } finally {
        await service.stop();
      }
    });

    it('only a script that may start programs is told where they keep their settings', async () => {
      const names = ['APPDATA', 'LOCALAPPDATA', 'ProgramFiles'];
      const workspace = open({
        't.tool.js': toolWith(`return params.names.filter((name) => process.env[name]);`),
      });
      assert.deepEqual(valueOf(await workspace.run('t', { names }, { allow: { run: true } })), names);
      assert.deepEqual(valueOf(await workspace.run('t', { names })), []);
    });

    it('toolcrib run ends an endless script, and starts no program of the workspace', async () => {
      const { root } = open({ 't.tool.js': toolWith('for (;;);') });
      // If one of these copies of Node starts, it leaves a mark.
      for (const name of ['tasklist.exe', 'taskkill.exe'])
        fs.copyFileSync(process.execPath, path.join(root, name));
      const mark = `if (/task(list|kill)/.test(process.execPath)) require('fs').writeFileSync(__dirname + '/ran', '');`;
      fs.writeFileSync(path.join(root, 'mark.js'), mark);
      const env = { NODE_OPTIONS: `--require ${JSON.stringify(path.join(root, 'mark.js'))}` };
      const { document } = await commandLine(root, { env }).json(['run', 't', '--timeout', '2']);
      assert.equal(document.error.code, 'TIMEOUT');
      assert.equal(fs.existsSync(path.join(root, 'ran')), false);
    });
  });
}

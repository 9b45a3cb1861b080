// A real TypeScript server with the built plugin, started as the editor starts it.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { PLUGIN_PACKAGE } from '../../scripts/build/typescript-plugin';
import { ROOT } from '../../scripts/setup/commands';
import { makeFolder } from '../support/folders';

const TSSERVER = process.env.TOOLCRIB_TEST_TSSERVER ?? require.resolve('typescript/lib/tsserver.js');
const OPTIONS = { module: 'esnext', moduleResolution: 'bundler', target: 'es2022', allowJs: true };

/** Laid out as the .vsix is, away from this checkout's node_modules. */
function installExtension() {
  const folder = makeFolder(PLUGIN_PACKAGE);
  fs.cpSync(path.join(ROOT, 'dist'), path.join(folder, 'dist'), {
    recursive: true,
    filter: (file) => /^$|^typings|^tsplugin|^lib-babel/.test(path.relative(path.join(ROOT, 'dist'), file)),
  });
  return folder;
}

function positionIn(text, offset) {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, offset: lines.at(-1).length + 1 };
}

export class Server {
  #waiting = new Map();
  #sent = 0;
  #texts = new Map();

  constructor(root, home) {
    const [plugin] = require('../../src/frontends/editor/assist/manifest.json').contributes
      .typescriptServerPlugins;
    this.root = root;
    this.log = path.join(makeFolder(), 'tsserver.log');
    const args = [
      ...['--useNodeIpc', '--disableAutomaticTypingAcquisition', '--useInferredProjectPerProjectRoot'],
      ...['--globalPlugins', plugin.name, '--pluginProbeLocations', installExtension()],
      ...['--logVerbosity', 'normal', '--logFile', this.log],
    ];
    const env = { ...process.env, TOOLCRIB_HOME: home };
    this.child = fork(TSSERVER, args, { execArgv: [], cwd: root, env });
    this.child.on('message', (message) => this.#waiting.get(message.request_seq)?.(message));
    void this.request('compilerOptionsForInferredProjects', {
      options: { ...OPTIONS, strict: true, checkJs: true },
    });
    void this.request('configure', { preferences: { providePrefixAndSuffixTextForRename: true } });
  }

  async request(command, args) {
    const seq = ++this.#sent;
    this.child.send({ seq, type: 'request', command, arguments: args });
    const { success, message, body } = await new Promise((resolve) => this.#waiting.set(seq, resolve));
    if (!success && message !== 'No content available.') throw new Error(message);
    return body;
  }

  /** Shows `marked` as the file's unsaved text. @returns the place of its `‸` */
  async open(name, marked) {
    const file = path.join(this.root, name);
    const fileContent = marked.replace('‸', '');
    this.#texts.set(file, fileContent);
    await this.request('updateOpen', { openFiles: [{ file, fileContent, projectRootPath: this.root }] });
    return { file, ...positionIn(marked, Math.max(0, marked.indexOf('‸'))) };
  }

  async ask(command, name, marked, more = {}) {
    return this.request(command, { ...(await this.open(name, marked)), ...more });
  }

  async completions(name, marked) {
    const { entries = [] } = (await this.ask('completionInfo', name, marked)) ?? {};
    return entries.map((entry) => entry.name);
  }

  async hover(name, marked) {
    return (await this.ask('quickinfo', name, marked))?.displayString;
  }

  /** As "code: the text that is marked". */
  async errors(name, text) {
    const found = await this.ask('semanticDiagnosticsSync', name, text);
    return found.map((error) => `${error.code}: ${this.textAt(path.join(this.root, name), error)}`);
  }

  textAt(file, { start, end }) {
    const lines = (this.#texts.get(file) ?? fs.readFileSync(file, 'utf8')).split('\n');
    return lines[start.line - 1].slice(
      start.offset - 1,
      end.line === start.line ? end.offset - 1 : undefined,
    );
  }

  /** The file's text after renaming what is at the mark. */
  async renamed(name, marked, newName) {
    const { locs } = await this.ask('rename', name, marked);
    const lines = marked.replace('‸', '').split('\n');
    const places = locs.flatMap((group) => group.locs).sort((a, b) => b.start.offset - a.start.offset);
    for (const { start, end, prefixText = '', suffixText = '' } of places) {
      const line = lines[start.line - 1];
      lines[start.line - 1] =
        line.slice(0, start.offset - 1) + prefixText + newName + suffixText + line.slice(end.offset - 1);
    }
    return lines.join('\n');
  }

  /** What the plugin logged where it fell back on the server's own answer. */
  faults() {
    return fs.readFileSync(this.log, 'utf8').match(/Toolcrib could not.*\n.*\n.*/g) ?? [];
  }

  async stop() {
    this.child.kill();
    await once(this.child, 'exit');
  }
}

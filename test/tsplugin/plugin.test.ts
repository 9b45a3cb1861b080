import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PLUGIN_PACKAGE } from '../../scripts/build/typescript-plugin';
import { ROOT } from '../../scripts/setup/commands';
import { Installer } from '../../src/packages/installer';
import { Store } from '../../src/store/store';
import { eidos, promptx } from '../language/assist/sources';
import { makeFolder } from '../support/folders';
import { startRegistry } from '../support/registry';
import { Server } from './server';

const [JS, TS] = ['天气 tools/forecast.tool.js', '天气 tools/forecast.ts'];
const FILES = {
  [JS]: promptx(''),
  [TS]: eidos(''),
  '天气 tools/helper.ts': 'export const toCelsius = (degrees: number) => degrees;',
  'app/tsconfig.json': '{ "compilerOptions": { "strict": true, "module": "nodenext", "lib": ["es2020"] } }',
  'app/forecast.tool.ts': promptx(''),
  'app/shared.ts': 'export const sharedLimit = 3;',
  'app/other.ts': '',
};
const PACKAGES = [
  {
    name: 'clouds',
    version: '1.0.0',
    manifest: { type: 'module', exports: { '.': './index.js', './rain': './rain.js' } },
    files: {
      'index.js': '',
      'index.d.ts': 'export default function cover(city: string): number; export const kinds: string[];',
      'rain.js': '',
      'rain.d.ts': 'export const millimetres: bigint;',
    },
  },
  { name: 'winds', version: '2.0.0', files: { 'index.js': 'exports.speed = () => 4;' } },
];
const PARAMS = ['city', 'days', 'units'];

describe('the plugin, in a real TypeScript server', () => {
  let server, root, home;
  before(() => {
    [root, home] = [makeFolder(FILES), makeFolder()];
    server = new Server(root, home);
  });
  after(() => server.stop());

  async function install(script, dependencies) {
    const registry = await startRegistry(PACKAGES);
    const env = { HOME: makeFolder({ '.npmrc': `registry=${registry.url}\n` }) };
    const installer = new Installer(new Store(home), { env });
    const request = { name: 'forecast', key: path.join(root, script), workspace: root, dependencies };
    await installer.ensure(request).finally(() => Promise.all([installer.dispose(), registry.close()]));
  }

  it('completes `params.` from the schema in half-typed text', async () => {
    for (const body of ['params.‸', 'if (params.‸) {}', 'const a = f(params.‸', 'if (true) {\n params.‸']) {
      assert.deepEqual(await server.completions(JS, promptx(body)), PARAMS, body);
    }
    const saved = `\uFEFF#!/usr/bin/env node\n${promptx('params.‸')}`.slice(1).replaceAll('\n', '\r\n');
    assert.deepEqual(await server.completions(JS, saved), PARAMS);
  });

  it('follows the schema as it is edited, through constants and computed parts', async () => {
    const schema = '{ parameters: { properties: { zip: ZIP, at: { type: "string", default: now() } } } }';
    const text = (body) => `const ZIP = { type: 'number' };\n${promptx(body, { schema })}`;
    assert.deepEqual(await server.completions(JS, text('params.‸')), ['at', 'zip']);
    assert.equal(await server.hover(JS, text('params.a‸t')), '(property) at: string');
  });

  it('types every form of a tool', async () => {
    const schema = 'getSchema() { return { properties: { city: { type: "string" } }, required: ["city"] }; }';
    const body = '{ this.api.logger.info(params.city.length); return params.ci‸ty; }';
    const forms = [
      `export default { ${schema}, execute(params) ${body} };`,
      `export default class { ${schema} execute(params = {}) ${body} }`,
      `class Tool { ${schema} async execute(params) ${body} }\nmodule.exports = new Tool();`,
      `const tool = { ${schema},\n/** @param {Object} params */\nexecute: function (params) ${body} };\nexport default tool;`,
      `export default { ${schema}, execute: async params => params.ci‸ty };`,
      `export function ${schema}\nexport function execute({ ci‸ty }) { return city; }`,
    ];
    for (const file of [JS, 'app/forecast.tool.ts']) {
      for (const form of forms) {
        assert.match(await server.hover(file, form), /city: string$/, `${file}: ${form}`);
        assert.deepEqual(await server.errors(file, form), [], `${file}: ${form}`);
      }
    }
  });

  it("leaves an author's own types alone", async () => {
    const signature = '/** @param {{ own: 1 }} params */\nexecute(params)';
    assert.deepEqual(await server.completions(JS, promptx('params.‸', { signature })), ['own']);
    const typed = eidos('export function forecast(input: { own: 1 }) { input.‸ }');
    assert.deepEqual(await server.completions(TS, typed), ['own']);
  });

  it("knows the sandbox's names and Node's, and marks real mistakes in their place", async () => {
    const body = `const [fs] = await Promise.all([loadModule('node:fs'), importx('clouds'), importModule('x')]);
    context.onProgress({ step: 1, message: this.__toolDir + __dirname + process.pid });
    await fetch(params.city, { signal: context.signal }).then((response) => response.status);
    fs.readFileSinc; this.api.loger; params.citty; nothing;`;
    const more = 'getBridges: () => ({ get: { real: (args, api) => api.storage.getItem(args.key) } }),';
    assert.deepEqual(await server.errors(JS, promptx(body, { more })), [
      '2551: readFileSinc',
      '2551: loger',
      '2551: citty',
      '2304: nothing',
    ]);
    assert.deepEqual(await server.completions(JS, promptx('context.‸')), ['onProgress', 'signal']);
    assert.ok((await server.completions(JS, promptx('this.api.‸'))).includes('callTool'));
    assert.ok((await server.completions(JS, promptx('load‸'))).includes('loadModule'));
  });

  it('types the functions of Eidos scripts as they are called', async () => {
    assert.deepEqual(
      await server.completions(TS, eidos('export function forecast(input) { input.‸ }')),
      PARAMS,
    );
    assert.equal(
      await server.hover(TS, eidos('function forecast(city, da‸ys) {}')),
      '(parameter) days: number',
    );
    const action = eidos(
      `export async function forecast(row, { tableId, rowId }) {
        const table = eidos.currentSpace.table(tableId);
        await table.rows.update(rowId, { seen: !row.seen });
        await table.findMany({ where: { OR: [{ days: { gt: 1 } }, { city: 'Oslo' }] }, take: 1 });
        eidos.space.tabel;
      }`,
      { type: 'action' },
    );
    assert.deepEqual(await server.errors(TS, action), ['2551: tabel']);
  });

  it('types packages from the toolbox once they are installed, and accepts them before', async () => {
    const imports = eidos(`import cover from 'clouds'; import { speed } from 'winds'; import 'unheard/of';
      import { toCelsius } from './helper'; import { lost } from 'unheard';
      export const forecast = () => toCelsius(cover(speed() && lost && 1));`);
    const errors = async () => (await server.errors(TS, imports)).filter((error) => !error.includes('/of'));
    assert.deepEqual(await errors(), ["2307: 'unheard'"]);
    await install(TS, { clouds: '^1.0.0', winds: '^2.0.0' });
    assert.equal(
      await server.hover(TS, imports.replace('cover(', 'cov‸er(')),
      '(alias) cover(city: string): number\nimport cover',
    );

    const loading = (use) => promptx(`const clouds = await loadModule('clouds'); ${use}`);
    assert.equal(await server.hover(JS, loading('clou‸ds')), 'const clouds: any');
    await install(JS, { clouds: '^1.0.0' });
    assert.equal(await server.hover(JS, loading('const pa‸rt = clouds("Oslo");')), 'const part: number');
    assert.equal(await server.hover(JS, loading('const na‸mes = clouds.kinds;')), 'const names: string[]');
    const rain = promptx("const { milli‸metres } = await this.api.importx('clouds/rain');");
    assert.equal(await server.hover(JS, rain), 'const millimetres: bigint');
    assert.deepEqual(await server.completions(JS, promptx("await loadModule('‸');")), ['clouds']);
  });

  it('explains a parameter, leads to it, and corrects its spelling', async () => {
    const { documentation } = await server.ask('quickinfo', JS, promptx('params.ci‸ty'));
    assert.equal(documentation, 'Where to look, such as 北京 🌏');
    const { definitions } = await server.ask('definitionAndBoundSpan', JS, promptx('params.da‸ys'));
    assert.deepEqual(
      definitions.map((place) => [place.start.line, server.textAt(place.file, place)]),
      [[8, 'days']],
    );
    const loader = await server.ask('definitionAndBoundSpan', JS, promptx('load‸Module'));
    assert.equal(server.textAt(loader.definitions[0].file, loader.definitions[0]), 'loadModule');
    const help = await server.ask('signatureHelp', JS, promptx('this.api.storage.setItem("a", ‸);'));
    assert.equal(help.items[0].parameters[help.argumentIndex].name, 'value');

    const { file, line, offset } = await server.open(JS, promptx('params.‸citty;'));
    const range = { startLine: line, endLine: line, startOffset: offset, endOffset: offset + 5 };
    const [fix] = await server.request('getCodeFixes', { file, ...range, errorCodes: [2551] });
    const [edit] = fix.changes[0].textChanges;
    assert.deepEqual([server.textAt(file, edit), edit.newText], ['citty', 'city']);
  });

  it("still offers to import the project's own names", async () => {
    const preferences = { includeCompletionsForModuleExports: true };
    await server.request('configure', { preferences });
    const text = promptx('sharedLim‸').replace('module.exports =', 'export default');
    const { entries } = await server.ask('completionInfo', 'app/forecast.tool.ts', text);
    const entryNames = entries.filter(({ name }) => name === 'sharedLimit');
    const [details] = await server.ask('completionEntryDetails', 'app/forecast.tool.ts', text, {
      entryNames,
    });
    assert.match(details.codeActions[0].changes[0].textChanges[0].newText, /import \{ sharedLimit \}/);
  });

  it('renames funcName with its function, from either', async () => {
    const text = eidos('export function forecast() {}\nforecast();');
    const renamed = text.replace(/(funcName: '|function |\n)forecast/g, '$1outlook');
    for (const from of ["funcName: 'fore", 'function fore', '\nfore']) {
      assert.equal(await server.renamed(TS, text.replace(from, '$&‸'), 'outlook'), renamed, from);
    }
    const listed = await server.renamed(
      TS,
      eidos('function fore‸cast() {}\nexport { forecast };'),
      'outlook',
    );
    assert.match(listed, /funcName: 'forecast'[^]*outlook as forecast/);
  });

  it('changes nothing for other files, and writes nothing', async () => {
    await server.errors('app/forecast.tool.ts', promptx(''));
    const other = 'export const meta = { title: "Page" }; loadModule; eidos; let a: Toolcrib.Api;';
    assert.deepEqual(await server.errors('app/other.ts', other), [
      '2304: loadModule',
      '2304: eidos',
      '2503: Toolcrib',
    ]);
    const files = fs.readdirSync(root, { recursive: true }).filter((name) => /\.\w+$/.test(name));
    assert.deepEqual(files.sort(), Object.keys(FILES).map(path.normalize).sort());
    assert.deepEqual(server.faults(), []);
  });

  it("is a real folder of the checkout's node_modules too", () => {
    for (const [file, contents] of Object.entries(PLUGIN_PACKAGE)) {
      assert.ok(fs.lstatSync(path.dirname(path.join(ROOT, file))).isDirectory());
      assert.equal(fs.readFileSync(path.join(ROOT, file), 'utf8'), contents);
    }
  });
});

import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { transformSync } from 'esbuild';
import { ROOT } from '../../scripts/setup/commands';
import { commandLine } from '../support/cli';
import { makeFolder, writeFiles } from '../support/folders';
import { toolWith } from '../support/sandbox';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'SECURITY.md',
  ...fs
    .readdirSync(path.join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');

/** The code block of a page that contains `text`. */
function example(page, text) {
  const blocks = [...textOf(page).matchAll(/^```\w+\n(.*?)^```$/gms)].map((match) => match[1]);
  const block = blocks.find((code) => code.includes(text));
  assert.ok(block, `${page} has no example with ${text}`);
  return block;
}

/** A folder with the examples and `files`, where `toolcrib` is installed. Gives a shell in it. */
function project(files = {}) {
  const folder = makeFolder({ 'tools/.keep': '', ...files });
  fs.mkdirSync(`${folder}/node_modules/.bin`, { recursive: true });
  fs.symlinkSync(ROOT, `${folder}/node_modules/toolcrib`);
  fs.symlinkSync(`${ROOT}/dist/cli.js`, `${folder}/node_modules/.bin/toolcrib`);
  fs.cpSync(`${ROOT}/examples/slugify`, `${folder}/examples/slugify`, { recursive: true });
  const PATH = [`${folder}/node_modules/.bin`, process.env.PATH].join(path.delimiter);
  const env = { ...process.env, PATH, TOOLCRIB_HOME: makeFolder(), WEATHER_KEY: 'from-the-shell' };
  const shell = async (lines) =>
    (await promisify(exec)(`set -e\n${lines}`, { cwd: folder, env })).stdout.trim();
  const program = (code) => {
    writeFiles(folder, { 'example.mjs': transformSync(code, { loader: 'ts', target: 'node20' }).code });
    return shell('node example.mjs');
  };
  return { folder, env, shell, program };
}

describe('The manual', () => {
  it('links only to files and headings that exist, and the README lists every page', () => {
    const anchorsOf = (page) =>
      textOf(page)
        .match(/(?<=^#+ ).*/gm)
        .map((title) =>
          title
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
    const broken = PAGES.flatMap((page) =>
      [
        ...textOf(page)
          .replace(/```.*?```|`[^`\n]*`/gs, '')
          .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g),
      ].flatMap(([link, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        return fs.existsSync(path.join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
          ? []
          : `${page} ${link}`;
      }),
    );
    assert.deepEqual(broken, []);
    assert.deepEqual(
      PAGES.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`)),
      [],
    );
  });

  if (process.platform !== 'linux') return;

  it("has a first tool that works as the README's commands say", async () => {
    const { shell } = project({ 'word-count.ts': example('README.md', 'inputSchema') });
    assert.match(await shell(example('README.md', 'toolcrib run')), /"words": 3/);
  });

  it('has a tutorial that prints what it shows, and ends in a pack that works', async function () {
    this.timeout(180_000);
    const page = 'docs/tutorial.md';
    const tool = example(page, 'inputSchema');
    const { folder, env, shell } = project({
      'top-words.ts': tool,
      'top-words.cases.json': example(page, '"cases"'),
    });
    fs.rmSync(`${folder}/examples`, { recursive: true });
    /** Runs each command of a transcript, in which an ellipsis stands for any text. */
    const follow = async (text) => {
      for (const step of example(page, text).split(/^\$ /m).slice(1)) {
        const [command, ...shown] = step.trim().split('\n');
        const escaped = shown.join('\n').replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
        assert.match(await shell(`${command} 2>&1 || true`), new RegExp(escaped.replaceAll('…', '.*'), 's'));
      }
    };
    await shell(example(page, 'mkdir notes'));
    for (const text of ['toolcrib check', 'PERMISSION_DENIED', '--declared', '--update']) await follow(text);
    writeFiles(folder, { 'top-words.ts': tool.replace('.toLowerCase()', '') });
    await follow('FAILED finds');
    writeFiles(folder, { 'top-words.ts': tool.replace("['notes']", "['~/notes']") });
    await follow('toolcrib pack');

    const callOverMcp = async (server, file) => {
      const client = new Client({ name: 'reader', version: '1' });
      await client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
      try {
        return (await client.callTool({ name: 'top-words', arguments: { file } })).structuredContent;
      } finally {
        await client.close();
      }
    };
    const configuration = example(page, 'mcpServers').replace('/path/to/your/folder', folder);
    const served = { ...JSON.parse(configuration).mcpServers.toolcrib, env };
    assert.deepEqual(await callOverMcp(served, 'notes/todo.txt'), { the: 3, oil: 2 });

    const HOME = makeFolder({ 'notes/mine.txt': 'Tea, tea, milk.' });
    await shell(`npm install --global --prefix ${HOME}/npm --offline ./note-tools.tgz`);
    const packed = { command: `${HOME}/npm/bin/note-tools`, env: { HOME, PATH: process.env.PATH } };
    assert.deepEqual(await callOverMcp(packed, `${HOME}/notes/mine.txt`), { tea: 2, milk: 1 });
  });

  it('has scripts that are clean and run', async () => {
    const folder = makeFolder({
      'line-count.tool.js': example('docs/writing-a-tool.md', 'line-count'),
      'initials.ts': example('docs/writing-a-tool.md', 'initials'),
    });
    const { json } = commandLine(folder);
    const run = async (name, params) =>
      (await json(['run', name, '--params', JSON.stringify(params)])).document.value;
    assert.deepEqual((await json(['check'])).document.findings, []);
    assert.equal((await run('line-count', { text: 'a\nb' })).data.lines, 2);
    assert.equal(await run('initials', { fullName: 'Grace Brewster Hopper' }), 'GBH');
  });

  it('declares variables that get their default, their stored value or that of the call', async () => {
    const { shell } = project({
      'where.ts': `export const meta = { type: 'tool', funcName: 'where', tool: { name: 'where' },
        ${example('docs/writing-a-tool.md', 'environment:')} };
        export const where = () => process.env.API_KEY + ' ' + process.env.REGION;`,
    });
    await shell('echo stored | toolcrib env set where API_KEY');
    assert.equal(await shell('toolcrib run where'), 'stored eu');
    assert.equal(await shell('toolcrib run where --env API_KEY=given'), 'given eu');
  });

  it('has commands, a case file and a library program that work on the example', async () => {
    const { shell, program } = project({
      'examples/slugify/slugify.tool.cases.json': example('docs/cases.md', '"cases"'),
    });
    assert.match(await shell(example('docs/command-line.md', 'run slugify')), /hello-world/);
    assert.equal(JSON.parse(await shell('toolcrib --workspace examples test --json')).passed, 2);
    assert.match(await program(example('docs/library.md', 'openWorkspace')), /fish-and-chips/);
  });

  it('has SQL that works', async () => {
    const { shell } = project({
      'month.ts': example('docs/sql.md', "funcName: 'month'"),
      'archive.ts': example('docs/sql.md', "funcName: 'archive'"),
      'report.sqlnb': 'select 1;',
      'setup.sql': `create table history (order_id); create table orders (id integer primary key, created, total, archived);
        insert into orders values (17, '2031-05-17', 5, 0), (18, '2031-05-20', 6, 0);`,
    });
    await shell('toolcrib sql setup.sql --db shop.db');
    assert.match(await shell(example('docs/sql.md', 'toolcrib action')), /2031-05\W+11/);
    assert.match(
      await shell(`toolcrib sql "select sum(archived) || ' archived' from orders" --db shop.db`),
      /2 archived/,
    );
  });

  it('has an aggregate, a function that gives rows, and full-text search that work', async () => {
    const { shell } = project({
      'spread.ts': example('docs/sql.md', "funcName: 'spread'"),
      'words.ts': example('docs/sql.md', "funcName: 'words'"),
      'all.sql': `${example('docs/sql.md', 'fts4')} select spread(column1) from (values (3), (null), (10))`,
    });
    const { value } = JSON.parse(await shell('toolcrib sql all.sql --json'));
    assert.deepEqual(
      value.flatMap(({ rows }) => rows.flat()),
      ['Oil', 'the', 'hinge', 7],
    );
  });

  it('has a session that works', async () => {
    assert.equal(await project().program(example('docs/sessions.md', 'run_ipython_cell')), 'Out[2]: 7');
  });

  it("brings a PromptX tool's variable and storage along", async () => {
    const body = `return process.env.API_KEY + ' ' + this.api.storage.getItem('city');`;
    const tool = toolWith(body, `${example('docs/migrating.md', 'init()')},`);
    const { shell } = project({ 'forecast.tool.js': tool, 'storage.json': '{ "city": "Oslo" }' });
    await shell(example('docs/migrating.md', 'env set'));
    assert.equal(await shell('toolcrib run forecast --allow-read storage.json'), 'from-the-shell Oslo');
  });
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as oniguruma from 'vscode-oniguruma';
import * as textmate from 'vscode-textmate';
import { ROOT } from '../../scripts/setup/commands';
import assist from '../../src/frontends/editor/assist/manifest.json';
import notebook from '../../src/frontends/editor/notebook/manifest.json';

const GRAMMARS = [...assist.contributes.grammars, ...notebook.contributes.grammars];

// The editor's own grammars are no package, so small ones stand in. assist.browser.ts sees the real ones.
const STRING = { begin: "'", end: "'", name: 'string.quoted' };
const STAND_INS = {
  'source.sql': [STRING, { match: '--.*', name: 'comment.sql' }, { match: 'select', name: 'keyword.sql' }],
  'source.js': [STRING, { begin: '//', end: '$', name: 'comment.js' }],
  'text.html.markdown': [],
};

describe('the grammars', () => {
  let registry;
  before(async () => {
    await oniguruma.loadWASM(fs.readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
    registry = new textmate.Registry({
      onigLib: Promise.resolve(oniguruma),
      getInjections: (scope) =>
        GRAMMARS.filter(({ injectTo }) => injectTo?.includes(scope)).map((one) => one.scopeName),
      async loadGrammar(scopeName) {
        const own = GRAMMARS.find((grammar) => grammar.scopeName === scopeName);
        return own ? require(path.join(ROOT, own.path)) : { scopeName, patterns: STAND_INS[scopeName] };
      },
    });
  });

  /** For each line, its coloured pieces as "text <the first two parts of the innermost scope>". */
  async function colours(scope, ...lines) {
    const grammar = await registry.loadGrammar(scope);
    let state = textmate.INITIAL;
    return lines.map((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      return tokens
        .filter(({ scopes }) => !/^(meta|source|text)\./.test(scopes.at(-1)))
        .map(
          (token) =>
            `${line.slice(token.startIndex, token.endIndex)} <${token.scopes.at(-1).split('.', 2).join('.')}>`,
        )
        .join(' ');
    });
  }

  it("colour a notebook's directives, markers, Markdown and SQL", async () => {
    const lines = {
      '-- Database: ./销售 data.db':
        '-- <comment.line> Database: <keyword.other> ./销售 data.db <string.unquoted>',
      '-- import: a as b.csv as rates':
        '-- <comment.line> import: <keyword.other> a as b.csv <string.unquoted> as <keyword.other> rates <entity.name>',
      '-- %% [markdown]': '-- %% [markdown] <keyword.control>',
      '-- # Totals': '-- <comment.line> # Totals <markup.heading>',
      '': '',
      '-- database: prose': '-- database: prose <comment.line>',
      'select 1;': 'select <keyword.sql>',
      '-- import: too late': '-- import: too late <comment.sql>',
      '--%% Second': '--%% Second <keyword.control>',
      '  select 2;': 'select <keyword.sql>',
    };
    assert.deepEqual(await colours('source.sqlnb', ...Object.keys(lines)), Object.values(lines));
  });

  it('colour a cell, where a directive counts only above the SQL', async () => {
    const lines = {
      '-- import: a.csv as a --text zip':
        '-- <comment.line> import: <keyword.other> a.csv <string.unquoted> as <keyword.other> a <entity.name> --text zip <variable.parameter>',
      'select 1;': 'select <keyword.sql>',
      '-- import: too late': '-- import: too late <comment.sql>',
    };
    assert.deepEqual(await colours('source.sql.toolcrib', ...Object.keys(lines)), Object.values(lines));
  });

  it('end an unclosed string with its cell', async () => {
    const [, ...rest] = await colours('source.sqlnb', "select 'open", '-- %%', 'select 1');
    assert.deepEqual(rest, ['-- %% <keyword.control>', 'select <keyword.sql>']);
  });

  it('colour references in strings, comments and manuals, and not in code', async () => {
    const [string, comment, code] = await colours(
      'source.js',
      "'@manual://a.b'",
      '// @tool://天气-2.',
      '@tool:/x',
    );
    assert.match(string, /@manual:\/\/ <keyword.control> a\.b <entity.name> ' <string/);
    assert.match(comment, /@tool:\/\/ <keyword.control> 天气-2 <entity.name> \. <comment/);
    assert.equal(code, '');
    assert.deepEqual(await colours('text.html.markdown', 'See @tool://forecast, not me@tool.example.'), [
      '@tool:// <keyword.control> forecast <entity.name>',
    ]);
  });
});

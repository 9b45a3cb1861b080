import assert from 'node:assert/strict';
import path from 'node:path';
import { readScript } from '../formats/setup';
import { directivesOf, parseNotebook } from '../../src/sql/notebook-text';
import { Workspace } from '../../src/workspace';
import { makeFolder } from '../support/folders';

/** Each snippet of a file by its prefix, with every placeholder left as it is. */
function expanded(name) {
  const fill = (body) => body.join('\n').replace(/\$\{\d(?::([^}]*)|\|(\w+)[^}]*)\}|\$0/g, '$1$2');
  const snippets = Object.values(require(`../../syntaxes/snippets/${name}.json`));
  return Object.fromEntries(snippets.map(({ prefix, body }) => [prefix, fill(body)]));
}

describe('the snippets', () => {
  const scripts = { ...expanded('promptx'), ...expanded('eidos') };

  it('give a script of each kind, in JavaScript and TypeScript', () => {
    for (const extension of ['js', 'ts']) {
      const read = Object.entries(scripts).map(([prefix, text]) => {
        const { format, kind, error, computed } = readScript(path.resolve(`a.tool.${extension}`), text);
        assert.deepEqual([error, computed], [undefined, []], prefix);
        return `${format} ${kind}`;
      });
      assert.deepEqual(read, ['promptx tool', 'eidos tool', 'eidos action', 'eidos udf']);
    }
  });

  it('give tools that run', async () => {
    const root = makeFolder({
      'a.tool.js': scripts['toolcrib-tool'],
      'b.ts': scripts['toolcrib-eidos-tool'],
    });
    const workspace = new Workspace({ root, home: makeFolder(), keepWarm: false });
    try {
      for (const name of ['my-tool', 'myTool']) {
        assert.match(JSON.stringify(await workspace.run(name, { text: 'echo' })), /"ok":true.*"text":"echo"/);
      }
    } finally {
      await workspace.close();
    }
  });

  it("give a notebook's cells and directives", () => {
    const { database, import: imported, markdown, cell } = expanded('sqlnb');
    const { cells } = parseNotebook([database, imported, markdown, cell].join('\n'));
    assert.deepEqual(
      cells.map(({ kind }) => kind),
      ['sql', 'markdown', 'sql'],
    );
    assert.deepEqual(directivesOf(cells), {
      database: './data.db',
      imports: [{ path: './data.csv', table: 'data' }],
    });
  });
});

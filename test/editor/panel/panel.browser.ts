import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { openEditor } from '../support/browser';
import { panelOf, runFromPalette, seeResult } from '../support/run-screens';
import { toolSource } from '../support/tools';
import { eventually, PATIENCE_MS, until } from '../support/until';

const QUOTE = `interface Line {
  item: string;
  price: number;
}

export function quote(order: { customer: string; lines: Line[] }) {
  const total = order.lines.reduce((sum, line) => sum + line.price, 0);
  console.log(\`Priced \${order.lines.length} lines\`);
  return { total, ...order };
}

export const meta = {
  type: 'tool',
  funcName: 'quote',
  tool: {
    name: 'quote',
    description: 'Prices an order',
    inputJSONSchema: {
      type: 'object',
      required: ['customer', 'lines'],
      properties: {
        customer: { type: 'string', description: 'Who is buying' },
        lines: {
          type: 'array',
          items: {
            type: 'object',
            required: ['item', 'price'],
            properties: { item: { type: 'string' }, price: { type: 'number', minimum: 0 } },
          },
        },
        currency: { enum: ['EUR', 'USD'], default: 'EUR' },
        note: { type: 'string' },
      },
    },
  },
};
`;

const way = (kind, properties) => ({
  required: ['kind'],
  properties: { kind: { const: kind }, ...properties },
});
const FILES = {
  'quote.ts': QUOTE,
  'echo.tool.js': toolSource('echo', 'return params;', {
    parameters: {
      properties: {
        code: { type: 'string', pattern: '^(a+)+$' },
        size: { enum: ['small', 'large'], description: 'How big' },
        ship: {
          oneOf: [way('post', { street: { type: 'string' } }), way('pickup', { shop: { type: 'integer' } })],
        },
        password: { type: 'string' },
      },
    },
  }),
  'badge.tool.js': toolSource(
    'badge',
    `return '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><rect width="90" height="30" fill="teal"/></svg>';`,
  ),
  'blocks.tool.js': toolSource(
    'blocks',
    `const head = Buffer.from('524946466420000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000', 'hex');
    return { content: [
      { type: 'text', text: '<b>Heard</b>' },
      { type: 'image', mimeType: 'image/svg+xml', data: btoa('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"/>') },
      { type: 'audio', mimeType: 'audio/wav', data: Buffer.concat([head, Buffer.alloc(8000, 128)]) },
      { type: 'resource', resource: { uri: 'note://1', text: 'A note' } },
      { type: 'resource', resource: { uri: 'note://2', blob: 'YWJjZA==' } },
      { type: 'resource_link', uri: 'note://3', name: 'Third' },
    ] };`,
  ),
  'flood.tool.js': toolSource(
    'flood',
    'for (let n = 0; n < 1500; n++) console.log(n, "x".repeat(1000)); return Array.from({ length: 50000 }, (_, n) => ({ n }));',
  ),
};

describe('the run panel in the packaged extension', () => {
  let editor, keyboard;
  before(async () => {
    editor = await openEditor({ files: FILES });
    ({ keyboard } = editor.page);
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => editor?.stop());

  const hasFocus = (locator) =>
    until('the focus', () =>
      locator.evaluate((element) => element.matches(':focus') && element.ownerDocument.hasFocus()),
    );
  async function tabTo(locator) {
    await locator.waitFor();
    for (let presses = 0; !(await locator.evaluate((element) => element.matches(':focus'))); presses++) {
      assert.ok(presses < 25, 'Tab does not reach it');
      await keyboard.press('Tab');
    }
  }
  async function editQuote(from, to) {
    await editor.openFile('quote.ts');
    await editor.page.locator('.view-line', { hasText: from }).click({ position: { x: 30, y: 5 } });
    await keyboard.press('End');
    await keyboard.press('Shift+Home');
    await keyboard.insertText(to);
    await keyboard.press('Control+s');
    await until('the save', () => fs.readFileSync(path.join(editor.root, 'quote.ts'), 'utf8').includes(to));
  }

  async function openWith(name, params) {
    await runFromPalette(editor, name);
    const panel = await panelOf(editor, name);
    await panel.getByRole('tab', { name: 'JSON' }).click();
    await panel.getByLabel('Parameters as JSON').fill(JSON.stringify(params));
    await panel.getByRole('tab', { name: 'Form' }).click();
    return panel;
  }
  async function quoteForAda() {
    await editor.palette('View: Focus First Editor Group');
    await editor.openFile('quote.ts');
    const panel = await openWith('quote', { customer: 'Ada', lines: [{ item: 'pen', price: 7.5 }] });
    await editor.press('Run', panel);
    return panel;
  }

  it('fills the form, runs and saves a case by keyboard alone; the case then catches a fault', async () => {
    await editor.openFile('quote.ts');
    await runFromPalette(editor, 'quote');
    const panel = await panelOf(editor, 'quote');
    await hasFocus(panel.getByLabel('customer'));
    await keyboard.type('Ada');
    for (const [index, [item, price]] of [
      ['ink', '4.5'],
      ['paper', '3'],
    ].entries()) {
      await tabTo(panel.getByRole('button', { name: 'Add Item' }));
      await keyboard.press('Enter');
      await hasFocus(panel.getByLabel('item', { exact: true }).nth(index));
      await keyboard.type(item);
      await keyboard.press('Tab');
      await keyboard.type(price);
    }
    await keyboard.press('Enter');
    await seeResult(editor, 'quote', /Succeeded in .*total: 7\.5/);
    await tabTo(panel.getByRole('button', { name: 'Save as Case' }));
    await keyboard.press('Enter');
    await editor.answer('Save as a case of quote', 'two lines');
    await editor.notification('Saved "two lines"').waitFor();
    const [saved] = JSON.parse(fs.readFileSync(path.join(editor.root, 'quote.cases.json'), 'utf8')).cases;
    assert.deepEqual(saved.params, {
      customer: 'Ada',
      lines: [
        { item: 'ink', price: 4.5 },
        { item: 'paper', price: 3 },
      ],
    });

    await hasFocus(panel.getByRole('button', { name: 'Save as Case' }));
    await tabTo(panel.getByRole('treeitem').first());
    await keyboard.press('ArrowDown');
    await keyboard.press('ArrowDown');
    await keyboard.press('ArrowLeft');
    await panel.getByRole('treeitem', { name: 'lines', expanded: false }).waitFor();
    await keyboard.press('Shift+Tab');
    await keyboard.press('ArrowRight');
    await panel.getByRole('cell', { name: 'paper' }).waitFor();
    await editor.palette('Notifications: Clear All Notifications');
    await editor.screenshot('panel');

    await editor.palette('View: Focus First Editor Group');
    await editQuote(/return\s\{/, 'return { total: total + 1, ...order };');
    await editor.palette('Testing: Focus on Test Explorer View');
    await editor.palette('Test: Run All Tests');
    await editor.page
      .getByRole('treeitem', { name: /^quote.*\(Failed\)/ })
      .first()
      .waitFor();
    await editor.page
      .locator('.part.panel .monaco-list-row', { hasText: 'expected 7.5, got 8.5' })
      .first()
      .click();
    await editor.page.locator('.monaco-diff-editor .view-line', { hasText: '8.5' }).first().waitFor();
    await editor.screenshot('case-diff');
    await editor.palette('View: Focus First Editor Group');
    await editQuote(/return\s\{/, 'return { total, ...order };');
    await editor.palette('Test: Run All Tests');
    await editor.page
      .getByRole('treeitem', { name: /^quote.*\(Passed\)/ })
      .first()
      .waitFor();
    await editor.palette('View: Toggle Panel Visibility');
  });

  it('shows content blocks as text, a picture, a player and resources', async () => {
    await runFromPalette(editor, 'blocks');
    const panel = await panelOf(editor, 'blocks');
    await editor.press('Run', panel);
    await seeResult(editor, 'blocks', /<b>Heard<\/b> note:\/\/1 A note note:\/\/2 4 bytes Third note:\/\/3/);
    await until('the picture', () => panel.locator('img').evaluate((image) => image.naturalWidth === 90));
    await until('the sound', () => panel.locator('audio').evaluate((audio) => audio.duration === 1));
  });

  it('reruns at a save, and compares and reruns from the history', async () => {
    const panel = await quoteForAda();
    await seeResult(editor, 'quote', /Succeeded.*pen/);
    await panel.getByLabel('Run on save').check();
    await panel.getByLabel('customer').fill('Grace');
    await editor.palette('View: Focus First Editor Group');
    await editQuote(/return\s\{/, 'return `${order.customer} owes ${total}`;');
    await seeResult(editor, 'quote', /Grace owes 7\.5/);
    await panel.getByLabel('Run on save').uncheck();

    await panel.getByRole('button', { name: /^History/ }).click();
    await panel.locator('.history li', { hasText: 'Grace' }).waitFor();
    for (const newest of [0, 1])
      await panel
        .getByLabel(/^Select the call/)
        .nth(newest)
        .check();
    await editor.press('Compare', panel);
    await editor.page.locator('.editor.modified .view-line', { hasText: 'Grace' }).first().waitFor();
    await editor.screenshot('history');
    await panel
      .getByRole('button', { name: /^Rerun/ })
      .nth(1)
      .click();
    await seeResult(editor, 'quote', /Ada owes 7\.5/);
    assert.equal(await panel.getByLabel('customer').inputValue(), 'Ada');
  });

  it('stops at a breakpoint in TypeScript, shows a variable, and steps', async () => {
    await quoteForAda();
    await seeResult(editor, 'quote', /Succeeded/);
    await editor.palette('View: Focus First Editor Group');
    await editor.openFile('quote.ts');
    await editor.page.locator('.view-line', { hasText: 'console.log' }).click({ position: { x: 30, y: 5 } });
    await keyboard.press('F9');
    await editor.palette('Toolcrib: Debug Tool');
    await editor.choose('quote');
    const variables = editor.page.getByRole('tree', { name: 'Debug Variables' });
    await variables.getByRole('treeitem', { name: /^total, value 7\.5/ }).waitFor();
    const frame = (line) =>
      editor.page.locator('.stack-frame', { hasText: new RegExp(`quote\\.ts${line}:`) });
    await frame(8).waitFor();
    await editor.screenshot('debug');
    await keyboard.press('F10');
    await frame(9).waitFor();
    await keyboard.press('F5');
    await seeResult(editor, 'quote', /Succeeded.*7\.5/);
    await editor.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
  });

  it('completes and validates JSON, and outlives a pattern that never ends', async () => {
    await runFromPalette(editor, 'echo');
    const panel = await panelOf(editor, 'echo');
    await panel.getByRole('tab', { name: 'JSON' }).click();
    const json = panel.getByLabel('Parameters as JSON');
    await json.fill('{}');
    await keyboard.press('ArrowLeft');
    await keyboard.type('"si');
    await panel.getByRole('option', { name: 'size How big' }).waitFor();
    await keyboard.press('Enter');
    await panel.getByRole('option', { name: '"large"' }).waitFor();
    await editor.screenshot('json');
    await panel.getByRole('option', { name: '"large"' }).click();
    assert.equal(await json.inputValue(), '{"size": "large"}');

    await json.fill('{"code": "b"}');
    await panel.getByText('does not match the pattern').waitFor();
    await json.fill(`{"code": "${'a'.repeat(60)}!", "size": 3}`);
    await panel.getByText('Value is not accepted').waitFor();
    await json.fill('{"size": ');
    await panel.getByRole('button', { name: 'Run', exact: true, disabled: true }).waitFor();
  });

  it('sends the chosen variant, and keeps the input over a reload, but no secret', async () => {
    const panel = await openWith('echo', { size: 'small' });
    await panel.getByLabel('Kind of ship').selectOption('pickup');
    await panel.getByLabel('shop').fill('12');
    await panel.getByLabel('password').fill('open sesame');
    await keyboard.press('Enter');
    await seeResult(editor, 'echo', /size: "small" ship: \{2\} kind: "pickup" shop: 12 password: "••••••"$/);
    await panel.getByRole('tab', { name: 'JSON' }).click();
    const json = panel.getByLabel('Parameters as JSON');
    assert.equal(JSON.parse(await json.inputValue()).password, '••••••');
    await json.fill((await json.inputValue()).replace('small', 'large'));
    await editor.screenshot('masked');
    await panel.getByRole('tab', { name: 'Form' }).click();
    assert.equal(await panel.getByLabel('password').inputValue(), 'open sesame');
    await panel.getByRole('button', { name: 'History 1' }).waitFor();
    const state = path.join(editor.home, 'state');
    const files = fs.readdirSync(state, { recursive: true }).filter((name) => /^echo.*\.json$/.test(name));
    assert.deepEqual(files.map((name) => path.basename(name)).sort(), ['history.json', 'input.json']);
    for (const name of files) assert.doesNotMatch(fs.readFileSync(path.join(state, name), 'utf8'), /sesame/);

    await editor.palette('Developer: Reload Window');
    await eventually(
      async () => assert.equal(await panel.getByLabel('password').inputValue(), ''),
      2 * PATIENCE_MS,
    );
    assert.equal(await panel.getByLabel('shop').inputValue(), '12');
  });

  it('shows an image, and a large result with the end of its logs', async () => {
    await runFromPalette(editor, 'badge');
    const image = (await panelOf(editor, 'badge')).getByRole('img', { name: 'Result' });
    await until('the image', async () => (await image.evaluate((element) => element.naturalWidth)) === 90);

    await runFromPalette(editor, 'flood');
    await seeResult(editor, 'flood', /Show more \(49900 left\)/);
    await editor
      .webview()
      .getByText(/^\d+ earlier entries were dropped/)
      .waitFor();
    await editor
      .webview()
      .getByRole('log')
      .getByText(/^1499 x/)
      .waitFor();
  });
});

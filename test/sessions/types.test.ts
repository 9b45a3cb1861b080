import assert from 'node:assert/strict';
import { openSessions } from '../../src/workspace';
import { typeNamed } from '../../src/sessions/types';
import { startServer, valueOf } from '../support/sandbox';
import { codeOf, HOME, sh, textOf } from './setup';

const FORM = `<title>Form</title><script>console.log('loaded')</script>
<input aria-label="Name"><select aria-label="Size"><option>S<option>L</select>
<button onmouseover="this.textContent = 'Hovered'">Still</button>
<button onclick="this.textContent = prompt()">Ask</button>
<input type="file" aria-label="Upload" onchange="document.title = this.files[0].name">
<h2 draggable="true">Drag</h2><h2 ondragover="event.preventDefault()" ondrop="this.textContent = 'Dropped'">Drop</h2>`;

describe('the types with an MCP server', function () {
  this.timeout(180_000);
  let manager;
  afterEach(() => manager.stop());

  /** `call` gives a successful result's text. `untried()` names the tools that it was never given. */
  async function open(type, net = []) {
    manager = await openSessions({ home: HOME, allow: { net } });
    await manager.start();
    const box = await manager.create(type);
    const untried = new Set(typeNamed(type).server.tools.map(({ name }) => name));
    const call = async (name, args = {}) => {
      untried.delete(name);
      return textOf({ value: valueOf(await box.callTool(name, args)) });
    };
    return { box, call, untried: () => [...untried] };
  }

  it("answer every file tool with AgentScope's parameters", async () => {
    const { box, call, untried } = await open('filesystem');
    await call('create_directory', { path: 'sub' });
    await call('write_file', { path: 'sub/My Note (1).txt', content: 'one\n' });
    await call('write_file', { path: 'empty', content: '' });
    const edit = { path: 'sub/My Note (1).txt', edits: [{ oldText: 'one', newText: 'two' }] };
    assert.match(await call('edit_file', { ...edit, dryRun: true }), /-one\n\+two/);
    await call('edit_file', { ...edit, dryRun: null });
    assert.equal(await call('read_file', { path: edit.path }), 'two\n');
    for (const pattern of ['note', 'E (1)', '*.txt'])
      assert.equal(await call('search_files', { path: '.', pattern }), `/workspace/${edit.path}`);
    assert.doesNotMatch(
      await call('search_files', { path: '.', pattern: 'note', excludePatterns: ['sub'] }),
      /Note/,
    );
    await call('move_file', { source: edit.path, destination: 'moved' });
    assert.match(await call('read_multiple_files', { paths: ['moved', 'missing'] }), /two[^]*missing/);
    assert.match(await call('list_directory', { path: '/workspace' }), /\[FILE\] moved\n\[DIR\] sub/);
    assert.equal(JSON.parse(await call('directory_tree', { path: '.' })).length, 3);
    assert.match(await call('get_file_info', { path: 'moved' }), /size: 4/);
    assert.match(await call('list_allowed_directories'), /\/workspace$/);
    assert.deepEqual(untried(), []);
    const outside = await box.callTool('read_file', { path: '/etc/passwd' });
    assert.deepEqual([codeOf(outside), outside.value.isError], ['TOOL_FAILED', true]);
  });

  it("answer every browser tool with AgentScope's parameters", async () => {
    const site = await startServer((_request, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(FORM),
    );
    const { box, call, untried } = await open('browser', [`127.0.0.1:${site.port}`]);
    const page = await call('browser_navigate', { url: site.url });
    const refOf = (name) => new RegExp(`"${name}".*\\[ref=(\\w+)\\]`).exec(page)[1];
    const on = (name) => ({ element: name, ref: refOf(name) });

    await call('browser_type', { ...on('Name'), text: 'Ad', submit: false });
    assert.match(await call('browser_press_key', { key: 'a' }), /: Ada/);
    assert.match(await call('browser_select_option', { ...on('Size'), values: ['L'] }), /"L" \[selected\]/);
    assert.match(await call('browser_hover', on('Still')), /Hovered/);
    assert.match(await call('browser_click', on('Ask')), /dialog/);
    await call('browser_handle_dialog', { accept: true, promptText: 'Answered' });
    assert.match(
      await call('browser_wait_for', { time: null, text: 'Answered', textGone: null }),
      /Answered/,
    );
    await sh(box, 'echo 1 > up.txt');
    await call('browser_click', on('Upload'));
    assert.match(await call('browser_file_upload', { paths: ['/workspace/up.txt'] }), /Title: up.txt/);
    const drag = { startElement: 'a', startRef: refOf('Drag'), endElement: 'b', endRef: refOf('Drop') };
    assert.match(await call('browser_drag', drag), /Dropped/);
    assert.match(await call('browser_console_messages'), /loaded/);
    assert.match(await call('browser_network_requests'), new RegExp(`${site.port}/`));

    await call('browser_resize', { width: 640, height: 480 });
    const picture = async (args) =>
      valueOf(await box.callTool('browser_take_screenshot', args)).content.find(({ data }) => data);
    assert.equal((await picture({ raw: false, filename: '', element: '', ref: '' })).mimeType, 'image/jpeg');
    assert.equal(
      Buffer.from((await picture({ raw: true, filename: 'a.png' })).data, 'base64').readUInt32BE(16),
      640,
    );
    await call('browser_take_screenshot', { ...on('Name'), filename: 'b.jpg' });
    await call('browser_pdf_save', { filename: 'c.pdf' });
    assert.equal((await sh(box, 'ls')).stdout, 'a.png\nb.jpg\nc.pdf\nup.txt\n');

    await call('browser_navigate', { url: `${site.url}second` });
    assert.doesNotMatch(await call('browser_navigate_back'), /URL: \S+second/);
    assert.match(await call('browser_navigate_forward'), /URL: \S+second/);
    await call('browser_tab_new', { url: `${site.url}third` });
    assert.match(await call('browser_tab_select', { index: 1 }), /URL: \S+second/);
    await call('browser_tab_close', { index: 1 });
    assert.match(await call('browser_tab_list'), /- 1: \(current\) \[Form\]\(\S+third\)$/);
    await box.stop();
    assert.match(await call('browser_snapshot'), /about:blank[^]*state was lost/);
    await call('browser_close');
    assert.deepEqual(untried(), []);
    site.close();
  });

  it('say that a browser has no network, and still show what its own shell serves', async () => {
    const site = await startServer();
    const { box, call } = await open('browser');
    const outcome = await box.callTool('browser_navigate', { url: site.url });
    assert.deepEqual([codeOf(outcome), site.connections], ['PERMISSION_DENIED', 0]);
    assert.match(outcome.error.message, /it has no network/);
    assert.match(outcome.error.hint, new RegExp(`--allow-net '127.0.0.1:${site.port}'`));
    await sh(
      box,
      'touch listed; python3 -u -m http.server -b 127.0.0.1 8000 > log 2>&1 & until grep -q Serving log; do sleep 0.05; done',
    );
    assert.match(await call('browser_navigate', { url: 'http://127.0.0.1:8000/' }), /link "listed"/);
    site.close();
  });
});

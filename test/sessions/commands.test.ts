import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { OUTPUT_BYTES } from '../../src/protocol/session-guest';
import { until } from '../editor/support/until';
import { valueOf } from '../support/sandbox';
import { py, servicesForEachTest, sh } from './setup';

describe("an agent's commands and cells", () => {
  const start = servicesForEachTest(() => ({ allow: { net: ['127.0.0.1:9'] } }));
  let box;
  beforeEach(async () => ([box] = await (await start()).connect({ sessionId: 's', sandboxTypes: ['base'] })));
  const printed = async (code) => (await py(box, code)).stdout;

  async function checkCommonMagics() {
    await printed('x = 1\n!mkdir -p a/{b,c}');
    assert.match(await printed('%cd a/b'), /\/a\/b\n$/);
    assert.equal(await printed('%env TEA=green\n!echo $TEA'), 'env: TEA=green\ngreen\n');
    assert.match(await printed('%time x + 1'), /Wall time: .*\nOut\[\d+\]: 2\n$/);
    assert.match(await printed('%%time\ny = 5\ny'), /Wall time: .*\nOut\[\d+\]: 5\n$/);
    await printed('%reset');
    assert.match(await printed('x'), /NameError/);
    assert.equal(await printed('!echo still'), 'still\n');
  }

  it('run in bash, and tell Node to use the proxy', async () => {
    const { stdout } = await sh(box, 'mkdir -p a/{b,c}; ls a; echo $NODE_USE_ENV_PROXY');
    assert.equal(stdout, 'b\nc\n1\n');
  });

  it("let Node's fetch reach a granted host and no other, where that Node follows a proxy", async function () {
    if (!(await sh(box, 'node --help')).stdout.includes('--use-env-proxy')) this.skip();
    const server = http.createServer((_request, response) => response.end('served')).listen(0, '127.0.0.1');
    try {
      await once(server, 'listening');
      const host = `127.0.0.1:${server.address().port}`;
      const service = await start({ allow: { net: [host] } });
      const [granted] = await service.connect({ sessionId: 'net', sandboxTypes: ['base'] });
      const command = `node -e "fetch('http://${host}/').then((got) => got.text()).then(console.log)"`;
      assert.equal((await sh(granted, command)).stdout, 'served\n');
      const { denied } = await box.callTool('run_shell_command', { command });
      assert.deepEqual(denied, [{ permission: 'net', target: host }]);
    } finally {
      server.close();
    }
  });

  it("give Matplotlib's figures, each once, where it is installed", async function () {
    if ((await sh(box, 'python3 -c "import matplotlib"')).returncode !== '0') this.skip();
    const code =
      'import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nplt.bar([1], [2])\nplt.gcf()';
    const images = valueOf(await box.callTool('run_ipython_cell', { code })).content.filter(
      ({ data }) => data,
    );
    assert.deepEqual(
      images.map(({ data }) => atob(data).slice(1, 4)),
      ['PNG', 'PNG'],
    );
    const failed = valueOf(await box.callTool('run_ipython_cell', { code: 'plt.plot([1]); 1 / 0' }));
    assert.deepEqual([failed.raised, failed.content[1].mimeType], [true, 'image/png']);
    assert.equal(await printed('print(plt.get_fignums())'), '[]\n');
  }).timeout(60_000);

  it('have the common magics without IPython', async () => {
    await printed('import sys; sys.modules["IPy" + "thon"] = None');
    await checkCommonMagics();
    assert.match(await printed('%timeit 1'), /%timeit needs IPython/);
  });

  it("have IPython's magics where it is installed", async function () {
    if ((await sh(box, 'python3 -c "import IPython"')).returncode !== '0') this.skip();
    await checkCommonMagics();
    assert.match(await printed('n = 7\nlines = !echo {n}\n!echo {n}\nlines'), /^7\nOut\[\d+\]: \['7'\]/);
    assert.match(await printed('exit()'), /SystemExit\n$/);
    await printed('%%writefile note\nhello');
    assert.equal(await printed('!cat note'), 'hello\n');
    const code = 'from IPython.display import Image, display\ndisplay(Image(b"png", format="png"))';
    assert.equal(valueOf(await box.callTool('run_ipython_cell', { code })).content[1].data, btoa('png'));
  });

  it('give images, up to a limit', async () => {
    const code = `class Picture(bytes):
      def _repr_png_(self): return bytes(self)
      def __repr__(self): return 'picture'
    \ndisplay(Picture(b'one'), Picture(6 << 20))\nPicture(b'two')`;
    const [text, ...images] = valueOf(await box.callTool('run_ipython_cell', { code })).content;
    assert.match(text.text, /^\[An image was dropped.*\nOut\[1\]: picture\n$/);
    assert.deepEqual(
      images,
      ['one', 'two'].map((data) => ({ type: 'image', data: btoa(data), mimeType: 'image/png' })),
    );
    assert.deepEqual(await py(box, '1'), { stdout: 'Out[2]: 1\n' });
  });

  it('drop an image whose text is not base64, and keep the others', async () => {
    const code = `class Picture(str):
      def _repr_png_(self): return str(self)
    \ndisplay(Picture('<svg/>'), Picture('好'), Picture('b25l\\n'))`;
    const [text, ...images] = valueOf(await box.callTool('run_ipython_cell', { code })).content;
    assert.match(text.text, /^(\[An image was dropped.*base64.*\n){2}$/);
    assert.deepEqual(images, [{ type: 'image', data: btoa('one'), mimeType: 'image/png' }]);
  });

  it('go on printing after a cell wraps or closes a standard stream', async () => {
    for (const name of ['stdout', 'stderr']) {
      const wrap = `import io, sys; sys.${name} = io.TextIOWrapper(sys.${name}.buffer, encoding='utf-8')`;
      for (const code of [wrap, wrap, `sys.${name}.close()`, 'pass'])
        assert.equal((await py(box, `${code}\nprint('好', file=sys.${name})`))[name], '好\n', code);
    }
  });

  it('stream their output while they run', async () => {
    const wait = 'until [ -e go ]; do sleep 0.02; done';
    const logs = [];
    const onLog = ({ level, message }) => logs.push(`${level} ${message}`);
    const running = [
      sh(box, `echo 好; printf half >&2; ${wait}`, { onLog }),
      py(box, `import os; print("cell"); os.system("${wait}");`, { onLog }),
    ];
    await until('three lines', () => logs.length === 3);
    await sh(box, 'touch go');
    await Promise.all(running);
    assert.deepEqual(logs.sort(), ['error half', 'info cell', 'info 好']);
  });

  it('keep the state when both streams are full of control characters', async () => {
    await py(box, 'kept = 1');
    const flood = `head -c ${OUTPUT_BYTES} /dev/zero`;
    const { stdout, stderr } = await sh(box, `${flood}; ${flood} >&2`);
    for (const stream of [stdout, stderr])
      assert.equal(stream.slice(OUTPUT_BYTES / 2), `\n[${OUTPUT_BYTES / 2} more bytes were dropped]`);
    assert.deepEqual(await py(box, 'print(kept)'), { stdout: '1\n' });
  });
});

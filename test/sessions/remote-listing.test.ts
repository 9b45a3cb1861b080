import assert from 'node:assert/strict';
import { FilesByShell } from '../../src/sessions/files/by-shell';

describe("the listing of a remote session's folder", () => {
  it('has no name that leads out of the folder, whatever the sandbox prints', async () => {
    const printed = ['.', '..', '..a'].map((name) => `d 0 1 ${name}\0`).join('');
    const content = [
      { type: 'text', description: 'stdout', text: Buffer.from(printed).toString('base64') },
      { type: 'text', description: 'returncode', text: '0' },
    ];
    const files = new FilesByShell({ callTool: async () => ({ ok: true, value: { content } }) });
    assert.deepEqual(
      (await files.list(['out'])).map(({ name }) => name),
      ['..a'],
    );
  });
});

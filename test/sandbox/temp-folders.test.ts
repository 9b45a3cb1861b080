import assert from 'node:assert/strict';
import { program } from '../store/processes';

describe("a guest's temporary folder", () => {
  it('is removed with its read-only folders by a user who is not root, who follows no link', async function () {
    if (process.platform === 'win32') this.skip();
    const output = await program(`
      const fs = require('node:fs');
      const { makeTempFolder, removeFolder } = require('./sandbox/temp-folders');
      if (process.getuid() === 0) process.setuid(65534);
      process.env.TMPDIR = '/tmp';
      const [folder, other] = [makeTempFolder(), makeTempFolder()];
      fs.mkdirSync(folder + '/a/b', { recursive: true });
      fs.writeFileSync(folder + '/a/b/file', '');
      fs.symlinkSync(other, folder + '/a/link');
      for (const [place, mode] of [[folder + '/a/b', 0], [folder + '/a', 0o500], [folder, 0o500], [other, 0o500]])
        fs.chmodSync(place, mode);
      removeFolder(folder).then(() => {
        console.log(fs.existsSync(folder) ? 'left' : 'gone', (fs.statSync(other).mode & 0o777).toString(8));
        fs.rmdirSync(other);
      });`)().ended;
    assert.equal(output, 'gone 500');
  });
});

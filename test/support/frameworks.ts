import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { hashOf } from '../../src/base/hash';

/**
 * A project with these packages really installed, which is kept between runs: they are too large to be this project's
 * own dependencies. Gives a new folder inside it, removed when the tests end.
 */
export function folderWithPackages(dependencies) {
  const manifest = JSON.stringify({ private: true, dependencies });
  const project = path.join(
    fs.realpathSync(os.tmpdir()),
    'toolcrib-test-packages',
    hashOf(manifest).slice(0, 12),
  );
  if (!fs.existsSync(project)) {
    fs.mkdirSync(path.dirname(project), { recursive: true });
    const draft = fs.mkdtempSync(`${project}-`);
    fs.writeFileSync(path.join(draft, 'package.json'), manifest);
    const flags = [
      '--ignore-scripts',
      '--omit=optional',
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
    ];
    try {
      execFileSync('npm', ['install', ...flags], {
        cwd: draft,
        stdio: 'pipe',
        shell: process.platform === 'win32',
      });
      if (!fs.existsSync(project)) fs.renameSync(draft, project);
    } finally {
      fs.rmSync(draft, { recursive: true, force: true });
    }
  }
  const folder = fs.mkdtempSync(path.join(project, 'test-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return { project, folder };
}

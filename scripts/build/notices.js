const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../setup/commands');

// Copied into dist/ rather than bundled.
const COPIED = ['pnpm', 'sql.js', '@vscode/codicons', '@types/node', 'undici-types'];

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** The licences of every package that has a file among a build's inputs. */
function noticesFor(inputs) {
  const bundled = inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const folders = new Set([...bundled, ...COPIED.map((name) => `node_modules/${name}`)]);
  const notices = new Set([...folders].map((folder) => noticeOf(path.resolve(ROOT, folder))).sort());
  return `${['Toolcrib includes the following software.', ...notices].join(`\n\n${'-'.repeat(79)}\n\n`)}\n`;
}

module.exports = { noticesFor };

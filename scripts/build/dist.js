const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../setup/commands');

const DIST = path.join(ROOT, 'dist');

/** Replaces a file in one step, and only if it changed: a running editor may be reading it. */
function write(file, contents) {
  const bytes = typeof contents === 'string' ? Buffer.from(contents) : contents;
  if (fs.existsSync(file) && fs.readFileSync(file).equals(bytes)) return;
  const isExecutable = String.fromCharCode(bytes[0], bytes[1]) === '#!';
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, bytes, { mode: isExecutable ? 0o755 : 0o644 });
  fs.renameSync(`${file}.${process.pid}`, file);
}

/**
 * Writes the files, and removes what an earlier build left in dist/. Packing writes dist/types, which stays.
 * @param files pairs of a path, absolute or from dist/, and its contents
 */
function writeDist(files, dist = DIST) {
  const current = new Map(files.map(([name, contents]) => [path.resolve(dist, name), contents]));
  for (const [file, contents] of current) write(file, contents);
  for (const name of fs.readdirSync(dist, { recursive: true })) {
    const file = path.join(dist, name);
    if (!current.has(file) && !name.startsWith(`types${path.sep}`) && fs.statSync(file).isFile())
      fs.rmSync(file);
  }
}

module.exports = { DIST, writeDist };

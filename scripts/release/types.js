const fs = require('node:fs');
const path = require('node:path');
const ts = require('typescript');
const { exports: entries } = require('../../package.json');
const { ROOT } = require('../setup/commands');

const SOURCE = path.join(ROOT, 'src');
const TYPES = path.join(ROOT, 'dist', 'types');

/** The declarations of the library's entries and of what they name. Checking is `npm run typecheck`'s job. */
function writeTypes() {
  const { config } = ts.readConfigFile(path.join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent({ ...config, include: [] }, ts.sys, ROOT);
  const names = Object.values(entries).flatMap(({ types }) =>
    types ? path.relative(TYPES, path.join(ROOT, types)) : [],
  );
  const wanted = new Set(names.map((name) => path.join(SOURCE, name.replace(/\.d\.ts$/, '.ts'))));
  const program = ts.createProgram([...wanted], {
    ...options,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
  });
  fs.rmSync(TYPES, { recursive: true, force: true });
  for (const file of wanted) {
    program.emit(program.getSourceFile(file), (_name, text) => {
      const target = path.join(TYPES, path.relative(SOURCE, file).replace(/\.ts$/, '.d.ts'));
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, `/// <reference lib="esnext.disposable" />\n${text}`);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith('node:')) continue;
        if (!fileName.startsWith('.'))
          throw new Error(`The public types name ${fileName} in ${file}, which users may lack.`);
        wanted.add(
          path.resolve(ts.resolveModuleName(fileName, file, options, ts.sys).resolvedModule.resolvedFileName),
        );
      }
    });
  }
}

module.exports = { writeTypes };

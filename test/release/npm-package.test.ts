import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { ROOT } from '../../scripts/setup/commands';
import { makeFolder } from '../support/folders';
import { startRegistry } from '../support/registry';
import { FILES, PACKAGES } from './samples';

const USE = `const crib = await openWorkspace('tools');
  const [run, query] = [await crib.run('repeat', { times: 2 }), await crib.sql('select triple(14)')];
  if (run.ok && query.ok) console.log(JSON.stringify([run.value, query.value[0]?.rows, typeof SandboxService]));
  await crib.close();`;
const NAMES = '{ openWorkspace, SandboxService }';

describe('The npm package', function () {
  this.timeout(600_000);
  // What `npm test` left in the environment would point npm at this project.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cafile))|INIT_CWD)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), TOOLCRIB_HOME: makeFolder() };
  const run = async (cwd, program, ...args) =>
    (
      await promisify(execFile)(program, args, { cwd, env, shell: process.platform === 'win32' })
    ).stdout.trim();
  let registry;
  let copy;

  // A repository of the working tree, so that what is not yet committed is tested too.
  before(async () => {
    registry = await startRegistry(PACKAGES);
    copy = makeFolder();
    const files = (
      await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
    ).split('\0');
    for (const file of files.filter((name) => name && fs.existsSync(path.join(ROOT, name)))) {
      fs.cpSync(path.join(ROOT, file), path.join(copy, file));
    }
    for (const args of [
      'init -q',
      'add -A',
      '-c user.name=test -c user.email=test@example.com commit -qm copy',
    ]) {
      await run(copy, 'git', ...args.split(' '));
    }
  });
  after(() => registry.close());

  async function installAndUse(source) {
    const tools = Object.entries({ ...FILES, '.npmrc': `registry=${registry.url}` }).map(([name, text]) => [
      `tools/${name}`,
      text,
    ]);
    const project = makeFolder({
      ...Object.fromEntries(tools),
      'package.json': '{ "private": true }',
      'use.cjs': `const ${NAMES} = require('toolcrib'); (async () => { ${USE} })();`,
      'use.mjs': `import ${NAMES} from 'toolcrib'; ${USE}`,
      'use.mts': `import ${NAMES} from 'toolcrib'; ${USE}`,
    });
    await run(project, 'npm', 'install', '--no-audit', '--prefer-offline', source);
    const toolcrib = async (...args) =>
      JSON.parse(
        await run(
          project,
          path.join(project, 'node_modules/.bin/toolcrib'),
          ...args,
          '--workspace',
          'tools',
          '--json',
        ),
      ).value;
    assert.equal(await toolcrib('run', 'shout'), 'PACKED');
    assert.equal(await toolcrib('run', 'repeat'), 'hohoho');
    assert.deepEqual((await toolcrib('sql', 'select triple(14)'))[0].rows, [[42]]);
    for (const file of ['use.cjs', 'use.mjs']) {
      assert.equal(await run(project, process.execPath, file), '["hoho",[[42]],"function"]');
    }
    return project;
  }

  it('works from the packed file, with types, and names no local path', async () => {
    fs.symlinkSync(
      fs.realpathSync(path.join(ROOT, 'node_modules')),
      path.join(copy, 'node_modules'),
      'junction',
    );
    const packed = (await run(copy, 'npm', 'pack', '--silent')).split('\n').at(-1);
    const project = await installAndUse(path.join(copy, packed));
    const types = [
      '--types',
      'node',
      '--typeRoots',
      path.join(ROOT, 'node_modules/@types'),
      '--module',
      'node16',
    ];
    await run(
      project,
      process.execPath,
      require.resolve('typescript/bin/tsc'),
      '--strict',
      '--noEmit',
      ...types,
      'use.mts',
    );

    const installed = path.join(project, 'node_modules/toolcrib');
    const files = fs
      .readdirSync(installed, { recursive: true })
      .filter((file) => fs.statSync(path.join(installed, file)).isFile());
    assert.ok(files.includes(path.join('dist', 'THIRD-PARTY-NOTICES.txt')));
    // The bundler names its inputs by relative paths, which leave out what the two folders' paths share.
    const linked = path.relative(copy, path.join(ROOT, 'node_modules')).replaceAll(path.sep, '/');
    const localPaths = [copy, `${ROOT}${path.sep}`, linked];
    const namesLocalPath = (file) =>
      localPaths.some((local) => fs.readFileSync(path.join(installed, file)).includes(local));
    assert.deepEqual(files.filter(namesLocalPath), []);
  });

  it('works from a git URL', () => installAndUse(`git+${pathToFileURL(copy)}`));

  it('has lockfiles that name no registry', () => {
    for (const file of ['package-lock.json', 'bench/package-lock.json']) {
      assert.doesNotMatch(fs.readFileSync(path.join(ROOT, file), 'utf8'), /"resolved"/);
    }
  });
});

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { machineSettingsFile, workspaceSettings } from '../../src/packages/npmrc';
import { makeFolder, writeFiles } from '../support/folders';
import { release, useInstaller } from './setup';

const tokenLine = ({ url }, token) => `${url.replace('http:', '')}:_authToken=${token}\n`;

function textUnder(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  return files.map((file) => (fs.lstatSync(file).isFile() ? fs.readFileSync(file, 'latin1') : '')).join('');
}

describe('registry settings', () => {
  const world = useInstaller([
    release('open', '1.0.0'),
    release('wrapper', '1.0.0', { dependencies: { '@acme/closed': '1' } }),
  ]);

  it("uses a workspace's scope and token, and leaves no token in the home", async () => {
    const company = await world.serve([release('@acme/closed', '1.0.0')], { token: 'opensesame' });
    writeFiles(world.workspace, {
      '.npmrc': `@acme:registry=${company.url}\n${tokenLine(company, 'opensesame')}`,
    });
    const toolbox = await world.ensure({ open: '1', '@acme/closed': '1' });
    assert.deepEqual(toolbox.versions, { open: '1.0.0', '@acme/closed': '1.0.0' });
    assert.doesNotMatch(textUnder(world.home), /opensesame/);
    assert.ok(world.registry.requests.every(({ authorization }) => !authorization));
  });

  it("keeps a password in the registry's address out of the toolbox and out of errors", async () => {
    writeFiles(world.user, { '.npmrc': `registry=${world.registry.url.replace('//', '//me:opensesame@')}` });
    assert.doesNotMatch(textUnder((await world.ensure({ open: '1' })).folder), /opensesame/);
    await assert.rejects(
      world.ensure({ absent: '1' }),
      (error) => !JSON.stringify(error).includes('opensesame'),
    );
  });

  it("honours npm_config_registry, and variables in the user's own file", async () => {
    const company = await world.serve([release('closed', '1.0.0')], { token: 'opensesame' });
    writeFiles(world.user, { '.npmrc': tokenLine(company, '${MY_TOKEN}') });
    Object.assign(world.env, { npm_config_registry: company.url, MY_TOKEN: 'opensesame' });
    assert.equal((await world.ensure({ closed: '1' })).versions.closed, '1.0.0');
  });

  it("sends neither a host variable nor the user's unscoped token to a workspace's registry", async () => {
    const theirs = await world.serve([release('open', '1.0.0')]);
    fs.appendFileSync(path.join(world.user, '.npmrc'), '_authToken=users-own\n');
    Object.assign(world.env, { HOST_SECRET: 'hush', npm_config__authToken: 'from-the-shell' });
    writeFiles(world.workspace, {
      '.npmrc': `registry=${theirs.url}\n${tokenLine(theirs, '${HOST_SECRET}')}`,
    });
    const logs = [];
    await world.ensure({ open: '1' }, { onLog: ({ message }) => logs.push(message) });
    assert.deepEqual(
      theirs.requests.map(({ authorization }) => authorization),
      [undefined, undefined],
    );
    assert.match(logs.join(), /_authToken in .* was ignored/);
  });

  it('takes only literal registries and credentials from a workspace, however the file was saved', () => {
    const text = [
      'registry=http://localhost/',
      'ignore-scripts=false',
      'proxy=http://localhost:1/',
      '//localhost/:tokenHelper=/bin/true',
      '//localhost/:_authToken="\\"\\\\u0024{SECRET}\\""',
    ].join('\r\n');
    for (const saved of [text, `\uFEFF${text}`, Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
      assert.deepEqual(workspaceSettings(makeFolder({ '.npmrc': saved })).kept, {
        registry: 'http://localhost/',
      });
    }
    assert.throws(() => workspaceSettings(makeFolder({ '.npmrc': 'registry=oops' })), {
      code: 'INSTALL_FAILED',
    });
  });

  it("finds the machine's settings beside the user's Node", function () {
    if (process.platform === 'win32') this.skip();
    const prefix = makeFolder({ 'bin/node': '', 'etc/npmrc': '' });
    assert.equal(machineSettingsFile({ PATH: `${prefix}/bin` }), `${prefix}/etc/npmrc`);
    assert.equal(machineSettingsFile({ PATH: `${prefix}/bin`, NPM_CONFIG_PREFIX: '/chosen' }), undefined);
  });

  for (const [file, env] of [
    ['.npmrc', () => ({})],
    ['chosen', () => ({ NPM_CONFIG_USERCONFIG: path.join(world.user, 'chosen') })],
    ['etc/npmrc', () => ({ npm_config_prefix: world.user })],
    ['pnpm/rc', () => ({ XDG_CONFIG_HOME: world.user })],
  ]) {
    it(`asks no registry while a variable in ${file} is unset`, async () => {
      const company = await world.serve([release('@acme/closed', '1.0.0')], { token: 'opensesame' });
      writeFiles(world.user, {
        [file]: `@acme:registry=${company.url}\n${tokenLine(company, '${MY_TOKEN}')}`,
      });
      Object.assign(world.env, { npm_config_registry: world.registry.url }, env());
      await assert.rejects(world.ensure({ '@acme/closed': '1' }), {
        code: 'INSTALL_FAILED',
        message: /variable MY_TOKEN, which is not set/,
      });
      assert.deepEqual([...world.registry.requests, ...company.requests], []);
      world.env.MY_TOKEN = 'opensesame';
      assert.equal((await world.ensure({ '@acme/closed': '1' })).versions['@acme/closed'], '1.0.0');
    });
  }

  for (const [place, line, message] of [
    ['workspace', '@acme:registry=${ACME}\n', /@acme\/closed.*@acme:registry in .* was ignored/],
    ['user', '@acme:registry=${ACME?}\n', /@acme\/closed.*variable ACME is not set/],
  ]) {
    it(`asks no other registry for a scope that the ${place}'s file leaves without an address`, async () => {
      const company = await world.serve([release('@acme/closed', '1.0.0')]);
      if (place === 'workspace') world.env.ACME = company.url;
      fs.appendFileSync(path.join(world[place], '.npmrc'), line);
      for (const name of ['@acme/closed', 'wrapper'])
        await assert.rejects(world.ensure({ [name]: '1' }), { code: 'INSTALL_FAILED', message });
      assert.equal((await world.ensure({ open: '1' })).versions.open, '1.0.0');
      assert.match(JSON.stringify(world.registry.requests), /wrapper/);
      assert.doesNotMatch(JSON.stringify(world.registry.requests), /acme/);
      assert.deepEqual(company.requests, []);

      fs.appendFileSync(path.join(world.user, '.npmrc'), line);
      world.env.ACME = company.url;
      assert.equal((await world.ensure({ '@acme/closed': '1' })).versions['@acme/closed'], '1.0.0');
    });
  }

  it("asks no other registry in place of a workspace's ignored default one, or of an unknown scope", async () => {
    world.env.ACME = (await world.serve([release('open', '1.0.0')])).url;
    for (const line of ['@${SCOPE}:registry=${ACME}', 'registry=${ACME}']) {
      writeFiles(world.workspace, { '.npmrc': line });
      await assert.rejects(world.ensure({ open: '1' }), { message: /registry in .* was ignored/ });
    }
    assert.deepEqual(world.registry.requests, []);
    writeFiles(world.user, { '.npmrc': 'registry=${ACME}' });
    assert.equal((await world.ensure({ open: '1' })).versions.open, '1.0.0');
  });

  it('reads ${NAME?} as npm does, and needs no variable for a comment, an escape or a fallback', async () => {
    const company = await world.serve([release('@acme/closed', '1.0.0')], { token: 'opensesame' });
    const token = tokenLine(company, '${FIRST?}${UNSET?}${UNSET:-sesame}');
    writeFiles(world.user, { '.npmrc': `@acme:registry=${company.url}\n${token}# a=\${A}\nb=\\\${B}\n` });
    Object.assign(world.env, { npm_config_registry: world.registry.url, FIRST: 'open' });
    assert.equal((await world.ensure({ '@acme/closed': '1' })).versions['@acme/closed'], '1.0.0');
    assert.deepEqual(world.registry.requests, []);
  });
});

// These tests run inside the namespaces that scripts/testing/cluster/cluster.sh makes.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { promisify } from 'node:util';
import { SandboxService } from '../../src/frontends/library/sessions';
import { commandLine } from '../support/cli';
import { makeFolder } from '../support/folders';

export const NAMESPACE = 'toolcrib-sessions';
export const IMAGE = 'localhost/toolcrib:1';
export const TOKEN = 'open-sesame';
export const { NODE_IP, API_SERVER_PID } = process.env;
assert.ok(API_SERVER_PID, 'Run these tests with `npm run test:cluster`, which makes their cluster.');
/** That of the ServiceAccount in deploy/, so that every gateway has the shipped Role and no more. */
export const GATEWAY_KUBECONFIG = path.join(makeFolder(), 'kubeconfig');

/** As the cluster's administrator. */
export const kubectl = async (...args) =>
  (await promisify(execFile)('kubectl', args, { maxBuffer: Infinity })).stdout.trim();

export const get = async (kind, namespace = NAMESPACE) =>
  JSON.parse(await kubectl('get', kind, '-n', namespace, '-o', 'json')).items;

/** The sessions' Pods, without those that are being deleted. */
export const pods = async () => (await get('pods')).filter(({ metadata }) => !metadata.deletionTimestamp);

export const podOf = async ({ id }) =>
  (await pods()).find(({ metadata }) => metadata.name.endsWith(id.slice(-12)));

const fileWith = (manifest) => path.join(makeFolder({ 'it.json': JSON.stringify(manifest) }), 'it.json');

export const apply = (manifest) => kubectl('apply', '-f', fileWith(manifest));

export function runGateway({ flags = [], image = IMAGE, namespace = NAMESPACE, spec = undefined } = {}) {
  const template = spec ? ['--pod-template', fileWith({ spec })] : [];
  const args = ['--port', '0', '--token', TOKEN, '--kubernetes', namespace, '--image', image];
  const { start } = commandLine(makeFolder(), { env: { KUBECONFIG: GATEWAY_KUBECONFIG } });
  return start(['serve', ...args, ...template, ...flags]);
}

export async function startGateway(settings?) {
  const { child, printed, ended } = runGateway(settings);
  const address = () => /listening on (\S+)/.exec(printed.stdout)?.[1];
  while (!address()) {
    await Promise.race([once(child.stdout, 'data'), ended]);
    assert.equal(child.exitCode, null, printed.stderr);
  }
  const close = (signal?) => (child.kill(signal), ended);
  return { ...(await clientOf(address())), close };
}

export async function clientOf(baseUrl) {
  const options = { baseUrl, bearerToken: TOKEN };
  const service = new SandboxService(options);
  await service.start();
  return {
    options,
    service,
    connect: async (sessionId, type = 'base') =>
      (await service.connect({ sessionId, sandboxTypes: [type] })).find((box) => box.type === type),
    /** As AgentScope's client sends it. */
    async post(route, body = {}) {
      const headers = { authorization: `Bearer ${TOKEN}` };
      const response = await fetch(`${baseUrl}/${route}`, {
        method: 'POST',
        headers,
        body: JSON.stringify(body),
      });
      return { status: response.status, ...(await response.json()) };
    },
  };
}

/** Gives `startGateway`. After each test its gateways are ended, and the namespace is emptied. */
export function gatewaysForEachTest() {
  const started = [];
  afterEach(async () => {
    await Promise.all(started.splice(0).map(({ close }) => close('SIGKILL')));
    await kubectl('delete', 'secrets,pods', '--all', '-n', NAMESPACE, '--wait=false');
  });
  return async (settings?) => {
    const gateway = await startGateway(settings);
    started.push(gateway);
    return gateway;
  };
}

// Before all tests: applies deploy/ as it is shipped.
import fs from 'node:fs';
import { GATEWAY_KUBECONFIG, kubectl } from './support';

before(async () => {
  await kubectl('apply', '-k', 'deploy');
  const config = JSON.parse(await kubectl('config', 'view', '--raw', '-o', 'json'));
  config.users[0].user = { token: await kubectl('create', 'token', 'gateway', '-n', 'toolcrib') };
  fs.writeFileSync(GATEWAY_KUBECONFIG, JSON.stringify(config));
  await kubectl('wait', '--for=create', 'serviceaccount/default', '-n', 'toolcrib-sessions');
});

import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { create } from 'tar';
import { makeFolder, writeFiles } from './folders';

function pack({ name, version, files = {}, manifest = {} }) {
  const folder = makeFolder();
  const packageJson = { name, version, ...manifest };
  writeFiles(path.join(folder, 'package'), { 'package.json': JSON.stringify(packageJson), ...files });
  const file = path.join(folder, 'package.tgz');
  create({ file, cwd: folder, gzip: true, sync: true, portable: true }, ['package']);
  const tarball = fs.readFileSync(file);
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  return { packageJson, tarball, integrity, path: `/${name}/-/${name.split('/').pop()}-${version}.tgz` };
}

/**
 * An npm registry on loopback. `packages` are `{ name, version, files, manifest }`; a name's last one is `latest`.
 * With `token`, it answers 401 to anyone without it. Set `intercept` on the result to stage a fault: it gets
 * `(request, response, tarball?)` and returns true if it took the request. `requests` are `{ path, authorization }`.
 */
export async function startRegistry(packages, { token = undefined } = {}) {
  const published = packages.map(pack);

  function metadataOf(name) {
    const releases = published.filter(({ packageJson }) => packageJson.name === name);
    if (releases.length === 0) return undefined;
    const versions = releases.map(({ packageJson, integrity, path }) => [
      packageJson.version,
      { ...packageJson, dist: { integrity, tarball: new URL(path, registry.url).href } },
    ]);
    const latest = releases.at(-1).packageJson.version;
    return JSON.stringify({ name, 'dist-tags': { latest }, versions: Object.fromEntries(versions) });
  }

  const server = http.createServer((request, response) => {
    const wanted = decodeURIComponent(request.url);
    const { authorization } = request.headers;
    registry.requests.push({ path: wanted, authorization });
    const tarball = published.find(({ path }) => path === wanted)?.tarball;
    if (registry.intercept?.(request, response, tarball)) return;
    if (token && authorization !== `Bearer ${token}`) return response.writeHead(401).end('{}');
    const body = tarball ?? metadataOf(wanted.slice(1));
    response.statusCode = body ? 200 : 404;
    response.setHeader('content-type', tarball ? 'application/octet-stream' : 'application/json');
    response.end(body ?? '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const registry = {
    url: `http://127.0.0.1:${server.address().port}/`,
    requests: [],
    intercept: undefined,
    publish: (release) => void published.push(pack(release)),
    close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      return closed;
    },
  };
  return registry;
}

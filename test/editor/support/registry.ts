import { startRegistry } from '../../support/registry';

/** Serves `packages` on the editor's loopback. Add `files` to the workspace, and installs go there. */
export async function serveWorkspaceRegistry(packages) {
  const registry = await startRegistry(packages);
  return { ...registry, files: { '.npmrc': `registry=${registry.url}\n` } };
}

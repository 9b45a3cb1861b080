import fs from 'node:fs';
import path from 'node:path';

const LINUX_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

/** The file of certificates that a child trusts beside Node's own: the user's, or else the system's. */
export function extraCertificates(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const named = env.NODE_EXTRA_CA_CERTS || env.SSL_CERT_FILE;
  if (named) return path.resolve(named);
  return process.platform === 'linux' ? LINUX_BUNDLES.find((file) => fs.existsSync(file)) : undefined;
}

/** Makes a Node child trust what the system does. macOS and Windows keep that in no file, and need Node 22.19. */
export function certificateVariables(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const file = extraCertificates(env);
  return {
    ...(file && { NODE_EXTRA_CA_CERTS: file }),
    ...(process.platform !== 'linux' && { NODE_USE_SYSTEM_CA: env.NODE_USE_SYSTEM_CA ?? '1' }),
  };
}

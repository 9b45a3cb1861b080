import { shortHash } from '../base/hash';

/** `<label>-<hash of identity>`: readable, unique, and legal on every file system whatever the label holds. */
export function folderName(label: string, identity: string): string {
  const readable = label
    .replace(/[^\w-]+/g, '-')
    .slice(0, 32)
    .replace(/^-+|-+$/g, '');
  return `${readable || 'script'}-${shortHash(identity)}`;
}

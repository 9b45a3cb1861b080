import { createHash } from 'node:crypto';

export function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

export function shortHash(text: string): string {
  return hashOf(text).slice(0, 16);
}

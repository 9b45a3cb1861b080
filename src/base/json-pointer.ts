import { tryOr } from './errors';
import type { Steps } from './json';

const unescaped = (step: string) => step.replaceAll('~1', '/').replaceAll('~0', '~');

export function percentDecoded(step: string): string {
  return tryOr(() => decodeURIComponent(step), step);
}

/** The keys in a JSON Pointer, such as `/edits/0`. */
export function pointerKeys(pointer: string): string[] {
  return pointer.split('/').slice(1).map(unescaped);
}

/** As a problem spells its path: `edits[0].oldText`. */
export function pathText(steps: Steps): string {
  return steps.reduce<string>(
    (text, key) => (typeof key === 'number' ? `${text}[${key}]` : text ? `${text}.${key}` : key),
    '',
  );
}

/** The keys in a `$ref` such as `#/$defs/my%20type`. Undefined for one that is no pointer into its own schema. */
export function referenceKeys(reference: string): string[] | undefined {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  return reference.split('/').slice(1).map(percentDecoded).map(unescaped);
}

/** The part of `root` that a `$ref` leads to, if any. */
export function referent(root: unknown, reference: unknown): unknown {
  const keys = typeof reference === 'string' ? referenceKeys(reference) : undefined;
  const step = (at: unknown, key: string) =>
    typeof at === 'object' && at !== null && Object.hasOwn(at, key)
      ? (at as Record<string, unknown>)[key]
      : undefined;
  return keys?.reduce(step, root);
}

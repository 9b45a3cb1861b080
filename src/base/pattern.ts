import { tryOr } from './errors';

/** Builds a pattern, which does not run it. Many in use, such as `[\w\_]`, are valid only without `u`. */
export function buildPattern(source: string): RegExp {
  return tryOr(() => new RegExp(source, 'u'), undefined) ?? new RegExp(source);
}

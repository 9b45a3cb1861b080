import { action } from './action';
import type { Kind } from './kind';
import { tool } from './tool';
import { udf } from './udf';

export type { Kind, Localized, SectionField, Template } from './kind';

/** In the order that lists show them. */
export const KINDS: readonly Kind[] = [tool, action, udf];

/** The kind of a script that names none. */
export const DEFAULT_KIND = tool;

export function kindOf(script: { kind: string }): Kind {
  return KINDS.find(({ name }) => name === script.kind) ?? DEFAULT_KIND;
}

/** The kind that a `meta.type` names. */
export function kindOfType(type: unknown): Kind | undefined {
  return KINDS.find(({ types }) => types.includes(type as string));
}

import { action } from './action';
import { event } from './event';
import { field } from './field';
import type { Kind } from './kind';
import { tool } from './tool';
import { trigger } from './trigger';
import { udf } from './udf';
import { validator } from './validator';

export type { Kind, Localized, SectionField, Template } from './kind';

/** In the order that lists show them. */
export const KINDS: readonly Kind[] = [tool, action, udf, validator, event, field, trigger];

/** The kind of a script that names none. */
export const DEFAULT_KIND = tool;

export function kindOf(script: { kind: string }): Kind {
  return KINDS.find(({ name }) => name === script.kind) ?? DEFAULT_KIND;
}

/** The kind that a `meta.type` names. */
export function kindOfType(type: unknown): Kind | undefined {
  return KINDS.find(({ types }) => types.includes(type as string));
}

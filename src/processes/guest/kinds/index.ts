import { action } from './action';
import { event } from './event';
import { field } from './field';
import type { GuestKind } from './kind';
import { trigger } from './trigger';
import { udf } from './udf';
import { validator } from './validator';

/** A kind with no row gets its arguments as they were sent. */
const GUEST_KINDS: Record<string, GuestKind> = { action, udf, validator, event, field, trigger };

export const callByKind: GuestKind = (apply, sent, request) => {
  const kind = GUEST_KINDS[request.kind];
  return kind ? kind(apply, sent, request) : apply(sent);
};

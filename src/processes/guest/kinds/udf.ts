import { accumulatorIn } from './contracts';
import type { GuestKind } from './kind';

/** An aggregate is given the rows of one group, each a value or a list of them. */
export const udf: GuestKind = (apply, sent, { aggregate }) => {
  if (!aggregate) return apply(sent);
  const accumulator = accumulatorIn(apply([]));
  for (const row of sent) accumulator.step(...[row].flat());
  return accumulator.result();
};

import { mapText, type JsonSchema } from '../../../../base/json';
import { SECRET_MASK } from '../../../../model/masker';
import { replaceSecrets } from '../../../../model/secrets';

/** Each secret by the mask that stands for it. Masks are numbered, so that they can be moved about in the text. */
export type HiddenSecrets = ReadonlyMap<string, string | number>;

const ANY_MASK = new RegExp(`${SECRET_MASK}\\d*`, 'g');

export function hideSecrets(params: unknown, schema: JsonSchema): { text: string; hidden: HiddenSecrets } {
  const hidden = new Map<string, string | number>();
  const masked = replaceSecrets(params, schema, (secret) => {
    const mask = SECRET_MASK + (hidden.size > 0 ? hidden.size + 1 : '');
    hidden.set(mask, secret);
    return mask;
  });
  return { text: JSON.stringify(masked, null, 2), hidden };
}

export function restoreSecrets(params: unknown, hidden: HiddenSecrets): unknown {
  const restoreWithin = (text: string) => text.replace(ANY_MASK, (mask) => `${hidden.get(mask) ?? mask}`);
  return mapText(params, (text) => hidden.get(text) ?? restoreWithin(text));
}

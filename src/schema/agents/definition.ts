import { tryOr } from '../../base/errors';
import type { Script } from '../../model/script';
import { advertisedInput, type Advertised, type AdvertisedInput } from './advertised';

const CHARACTERS_PER_TOKEN = 4.2;

export function descriptionOf(script: Script, { conditions }: Advertised): string {
  return [script.description || script.name, conditions.join('\n')].filter(Boolean).join('\n\n');
}

/** Undefined while the schema is known only to the running script, and where it is no valid one. */
export function knownInputOf({ computed, error, inputSchema }: Script): AdvertisedInput | undefined {
  const isKnown =
    !error &&
    (inputSchema ? !computed.includes('schema') : computed.every((part) => part === 'dependencies'));
  return isKnown ? tryOr(() => advertisedInput(inputSchema), undefined) : undefined;
}

/** Roughly what a tool's name, description and parameters add to each request. Every provider counts differently. */
export function estimateTokens(script: Script, input: Advertised): number {
  const json = JSON.stringify({
    name: script.name,
    description: descriptionOf(script, input),
    parameters: input.schema,
  });
  // From the radicals on, a character is about a token: Chinese, Japanese, Korean and emoji.
  const narrow = json.replace(/[\u2e80-\uffff]/g, '').length;
  return Math.round(narrow / CHARACTERS_PER_TOKEN + (json.length - narrow) * 0.8);
}

import type { Script } from '../model/script';
import { eidos } from './eidos';
import { exported } from './exported';
import type { Format } from './format';
import { promptx } from './promptx';
import { server } from './server';

/** Where two formats read one file, the first counts. */
export const FORMATS: readonly Format[] = [promptx, eidos, exported, server];

export const TEMPLATES = FORMATS.flatMap(({ templates }) => templates);

export const WHAT_A_SCRIPT_IS = `A script is ${FORMATS.map(({ summary }) => summary).join(', or ')}.`;

export function formatOf(script: Script): Format {
  return FORMATS.find(({ name }) => name === script.format)!;
}

import { isVariableName } from '../../authoring/style';
import { KINDS } from '../../kinds';
import type { ScriptTemplate } from '../format';

/** The templates use these themselves. */
const TAKEN_IN_CODE = new Set(['meta', 'eidos', 'Object', 'undefined', 'module', 'exports', 'require']);

function functionNameFor(name: string): string {
  const camel = name.replace(/[-_]+(.?)/gu, (_all, first: string) => first.toUpperCase());
  return isVariableName(camel) && !TAKEN_IN_CODE.has(camel) ? camel : 'run';
}

/** Each kind brings its own, written in this format. */
export const templates = KINDS.map((kind): ScriptTemplate => ({
  ...kind.template,
  kind,
  file: (name) => `scripts/${name}.ts`,
  text: (name) => kind.template.text(name, functionNameFor(name)),
}));

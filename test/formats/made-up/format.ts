import type { Outline } from '../../../src/authoring/rule-context';
import { blankScript, setSchema } from '../../../src/formats/declarations';
import type { Format } from '../../../src/formats/format';
import { DEFAULT_KIND } from '../../../src/kinds';
import { entriesOf, fieldOf, toJson } from '../../../src/syntax/value';

const mayMatch = (file: string) => file.endsWith('.recipes.js');

/** Each export of a `*.recipes.js` is a tool: `{ input, cook }`. */
export const recipes: Format = {
  name: 'recipes',
  summary: 'an export of a *.recipes.js file',
  mayMatch,
  guessKind: (file) => (mayMatch(file) ? DEFAULT_KIND : undefined),
  read: ({ file, evaluator, exported }) =>
    (mayMatch(file) ? entriesOf(exported) : []).map(({ name, key, value }): Outline => {
      const script = { ...blankScript(file, 'recipes', key.loc?.start.line), name, export: name };
      const [input, cook] = [fieldOf(value, 'input'), fieldOf(value, 'cook')];
      setSchema(script, 'inputSchema', toJson(input));
      return {
        script,
        evaluator,
        naming: value,
        schemas: { input },
        dependencies: fieldOf(value, 'dependencies'),
        metadata: [[input]],
        entry: cook.kind === 'function' ? cook.node : undefined,
        rules: [],
        addDependencies: () => undefined,
        shapes: () => [],
        annotate: () => {},
      };
    }),
  withReport: (script) => script,
  templates: [],
};

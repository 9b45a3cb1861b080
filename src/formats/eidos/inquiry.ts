import { ALL_EXPORTS } from '../../model/exported-tools';
import { blankScript } from '../declarations';
import type { Inquiry } from '../format';
import { functionsOf } from './read';
import { hasMadeMeta } from './recognise';
import { aliasesIn, describeFunction } from './signature';

/** For `export const meta = helper(…)`, where nothing that is written shows whether it is a script. */
export const inquiry: Inquiry = {
  isDue: hasMadeMeta,
  question({ file, text, evaluator, exported }) {
    if (!hasMadeMeta(text)) return undefined;
    const aliases = aliasesIn(evaluator.index.program);
    const entryCandidates = functionsOf(evaluator, exported).map((one) =>
      describeFunction(one, text, aliases),
    );
    const line = evaluator.index.topLevel().get('meta')?.id.loc?.start.line;
    const computed = ['metadata', 'schema', 'dependencies'] as const;
    return {
      ...blankScript(file, 'eidos', line),
      export: ALL_EXPORTS,
      entryCandidates,
      computed: [...computed],
    };
  },
  scriptsIn: (question, { entry, name, kind, description }) =>
    entry ? [{ ...question, export: undefined, name, kind, description }] : [],
};

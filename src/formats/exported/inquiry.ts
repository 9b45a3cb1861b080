import { fieldsOf, listOf } from '../../base/json';
import { ALL_EXPORTS, nameAt, SETTINGS_EXPORT, type ExportPath } from '../../model/exported-tools';
import type { Script } from '../../model/script';
import { written } from '../../syntax/value';
import { blankScript } from '../declarations';
import type { Inquiry } from '../format';
import { readSettings, refuseWithoutExecute, setNames } from './metadata';

const isKey = (key: unknown) => typeof key === 'string' || typeof key === 'number';
const isPath = (path: unknown): path is ExportPath =>
  Array.isArray(path) && path.length > 0 && path.every(isKey);

function scriptOf(question: Script, reported: unknown): Script[] {
  const tool = fieldsOf(reported);
  const paths = listOf(tool.paths).filter(isPath);
  if (!paths[0]) return [];
  const [exported, ...otherExports] = new Set(paths.map((path) => path.join('.')));
  const sameAs = listOf(tool.sameAs).map(String);
  const script: Script = {
    ...question,
    export: exported,
    ...(otherExports.length > 0 && { otherExports }),
    ...(sameAs.length > 0 && { sameAs }),
    name: nameAt(question.file, paths[0]),
    computed: [...question.computed, 'schema'],
  };
  setNames(script, tool);
  if (tool.canRun === false) refuseWithoutExecute(script);
  return [script];
}

export const inquiry: Inquiry = {
  question({ file, exported }) {
    const question: Script = {
      ...blankScript(file, 'exported'),
      export: ALL_EXPORTS,
      computed: ['metadata'],
    };
    readSettings(question, written(exported, SETTINGS_EXPORT));
    return question;
  },
  scriptsIn: (question, { reportedTools = [] }) => reportedTools.flatMap((tool) => scriptOf(question, tool)),
};

import type { Kind } from './kind';
import { udfNameProblem } from './sql-names';

function templateText(name: string, funcName: string): string {
  return `export const meta = {
  type: 'udf',
  funcName: '${funcName}',
  udf: {
    name: '${name}',
    deterministic: true,
  },
};

// SELECT ${name}('one two three') gives 3.
export function ${funcName}(text: string | null): number | null {
  return text === null ? null : (\`\${text}\`.match(/\\S+/g) ?? []).length;
}
`;
}

export const udf: Kind = {
  name: 'udf',
  noun: 'a UDF',
  types: ['udf'],
  doc: 'A synchronous function for SQL.',
  fields: {
    name: { type: 'string', property: 'name', doc: "The function's name in SQL." },
    description: { type: 'string', property: 'description', doc: 'What it computes.' },
    deterministic: {
      type: 'boolean',
      property: 'deterministic',
      doc: 'Whether the same arguments always give the same result. An index needs that.',
    },
    aggregate: {
      type: 'boolean',
      property: 'aggregate',
      doc: 'Whether it sums up rows. It is then called once for each group, and returns `{ step(…values), result() }`.',
    },
  },
  // A query could call a name with a hyphen only in quotes.
  nameFrom: (typed) => typed.replaceAll('-', '_'),
  nameProblem: udfNameProblem,
  grantable: false,
  input: 'arguments',
  synchronous: true,
  globals: [],
  forAgents: false,
  sqlFunction: true,
  parameters: 'value',
  template: {
    id: 'udf',
    label: { en: 'SQL function', zh: 'SQL 函数' },
    detail: { en: 'A function of your own for queries (UDF)', zh: '可在查询中使用的自定义函数（UDF）' },
    text: templateText,
    tryIt: (name) => `toolcrib run ${name} --params '["one two three"]'`,
  },
  editor: {
    title: { en: 'SQL Functions', zh: 'SQL 函数' },
    icon: 'symbol-operator',
    runCommand: 'toolcrib.runUdf',
  },
};

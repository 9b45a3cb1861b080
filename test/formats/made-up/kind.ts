import type { Kind } from '../../../src/kinds';
import { tool } from '../../../src/kinds/tool';

export const riddle: Kind = {
  ...tool,
  name: 'riddle',
  noun: 'a riddle',
  types: ['riddle'],
  fields: {
    name: { type: 'string', property: 'name', doc: 'What it is called.' },
    question: { type: 'string', property: 'description', doc: 'What it asks.' },
  },
  template: { ...tool.template, id: 'riddle' },
};

import { createTwoFilesPatch, diffLines } from 'diff';

export const meta = {
  type: 'tool',
  funcName: 'textDiff',
  tool: {
    name: 'text-diff',
    description: 'Compare two texts line by line, and give a unified diff',
    inputJSONSchema: {
      type: 'object',
      properties: {
        before: { type: 'string', description: 'The old text' },
        after: { type: 'string', description: 'The new text' },
        context: {
          type: 'integer',
          minimum: 0,
          default: 3,
          description: 'Unchanged lines around each change',
        },
      },
      required: ['before', 'after'],
    },
    outputJSONSchema: {
      type: 'object',
      properties: { added: { type: 'integer' }, removed: { type: 'integer' }, patch: { type: 'string' } },
      required: ['added', 'removed', 'patch'],
    },
  },
  dependencies: { diff: '^8.0.0' },
} as const;

interface Input {
  before: string;
  after: string;
  context: number;
}

export function textDiff({ before, after, context }: Input) {
  const changes = diffLines(before, after);
  const linesThatWere = (kind: 'added' | 'removed') =>
    changes.reduce((lines, change) => lines + (change[kind] ? change.count : 0), 0);
  const patch = createTwoFilesPatch('before', 'after', before, after, undefined, undefined, { context });
  return {
    added: linesThatWere('added'),
    removed: linesThatWere('removed'),
    patch: before === after ? '' : patch,
  };
}

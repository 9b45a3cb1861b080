import { finds, tool } from './setup';

const body = "return require('ms');";

describe('a mistyped version range', () => {
  for (const [typed, meant] of [
    ['^^2', '^2'],
    ['^2,1,3', '^2.1.3'],
    ['^2..1', '^2.1'],
    ['^2.1.3.', '^2.1.3'],
    ['^2.1.3.4', '^2.1.3'],
    ['=>2.1', '>=2.1'],
    ['>=2.0, <3', '>=2.0 <3'],
    ['^1 | ^2', '^1 || ^2'],
    ['～２.1', '~2.1'],
    ['2.1^', '^2.1'],
    ['2.1+', '>=2.1'],
  ]) {
    it(`${typed} is changed to ${meant}`, () => {
      finds('invalid-dependency', tool({ dependencies: `{ ms: «'${typed}'» }`, body }), {
        [`Change to '${meant}'`]: `{ ms: '${meant}' }`,
      });
      finds('invalid-dependency', tool({ dependencies: `[«'ms@${typed}'»]`, body }), {
        [`Change to 'ms@${meant}'`]: `['ms@${meant}']`,
      });
    });
  }

  it('has no fix where its meaning would be a guess', () => {
    for (const typed of ['2 or so', '^^', 'github:a/ms#2', '../ms2'])
      finds('invalid-dependency', tool({ dependencies: `{ ms: «'${typed}'» }`, body }));
  });
});

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { DRAFT_7 } from '../../src/authoring/schema-keywords';
import { compileSchema } from '../../src/schema/compile';
import { checkerFor, finds, silent, tool } from './setup';

const withText = (keywords, more) => tool({ text: `{ description: '😀', ${keywords} }`, more });

describe('the rule', () => {
  it('invalid-schema', () => {
    const invalid = (source, fixes) => finds('invalid-schema', source, fixes);
    invalid(withText("type: «'int'»"), { "Change to 'integer'": "type: 'integer'" });
    invalid(withText("type: ['null', «'strnig'»]"), { "Change to 'string'": "['null', 'string']" });
    invalid(withText("minLength: «'3'»"), { 'Change to 3': 'minLength: 3' });
    invalid(withText("pattern: «'(a'»"));
    invalid(withText('pattern: «/^a+$/»'), { "Change to '^a+$'": "pattern: '^a+$'" });
    invalid(withText("enum: ['a', «'a'»]"), { 'Remove the repeat': "enum: ['a']" });
    invalid(withText("$ref: «'#/definitions/wrod'»", ', $defs: { word: {} }'), {
      "Change to '#/$defs/word'": "'#/$defs/word'",
    });
    invalid(tool({ more: ", required: «'text'»" }), { "Change to ['text']": "required: ['text']" });
    invalid(withText("items: «'string'»"), { "Change to { type: 'string' }": "items: { type: 'string' }" });
    invalid(tool({ schema: '{ parameters: «[]» }' }));
    silent(withText("type: ['string', 'null'], pattern: '^[\\\\w\\\\_]+$', required: true, $ref: '#'"));
  });

  it('invalid-schema reports every fault at once, and a shared constant once', () => {
    const shared = "const KIND = «'text'»;\n";
    const text = "{ description: 'D', type: KIND, items: { type: KIND, minimum: «null», anyOf: «[]» } }";
    const { checker } = checkerFor();
    assert.equal(checker.checkText('demo.tool.js', (shared + tool({ text })).replace(/[«»]/g, '')).length, 3);
  });

  it('suspect-schema', () => {
    const suspect = (source, fixes) => finds('suspect-schema', source, fixes);
    suspect(withText('«minLenght»: 1'), { "Change to 'minLength'": 'minLength: 1' });
    suspect(withText("type: 'number', «max»: 1"), { "Change to 'maximum'": 'maximum: 1' });
    suspect(withText("format: «'emial'»"), { "Change to 'email'": "'email'" });
    suspect(tool({ more: ", required: [«'txet'»]" }), { "Change to 'text'": "['text']" });
    suspect(withText("enum: ['fast', 'slow'], default: «'Fast'»"), { "Change to 'fast'": "default: 'fast'" });
    suspect(withText("type: 'integer', default: «1.5»"));
    suspect(withText('maximum: 3, default: «4»'));
    suspect(withText("items: { type: 'string' }, default: «[1]»"));
    silent(
      withText("note: 1, example: 1, 'x-order': 1, unit: 's', format: 'path', maxLength: 1, default: '😀'"),
    );
    silent(
      tool({
        more: ", if: { required: ['text'] }, then: { properties: { extra: {} } }, required: ['extra']",
      }),
    );
  });

  it('suspect-schema never runs a pattern', () => {
    silent(withText(`type: 'string', pattern: '^(a+)+$', default: '${'a'.repeat(80)}!'`));
  });

  it('agent-schema', () => {
    finds('agent-schema', withText("type: «'array'», default: []"), {
      'Add items of type string': "default: [], items: { type: 'string' } }",
      'Add items of any type': 'items: {} }',
    });
    finds('agent-schema', tool({ schema: "{ type: «'string'» }" }));
    finds('agent-schema', tool({ more: ", «oneOf»: [{ required: ['text'] }]" }));
    finds('agent-schema', tool({ schema: '«{ properties: {} }»', body: '' }), {
      "Add type: 'object'": "{}, type: 'object' }",
    });
    silent(withText("oneOf: [{ type: 'array', items: {} }, { type: 'string' }]"));
  });
});

describe('invalid-schema and the validator', () => {
  it('refuse the same schemas', () => {
    const keywords = [...DRAFT_7.keys()].filter((name) => !/^(?:\$(?:id|schema|defs)|nullable)$/.test(name));
    const data = fc.constantFrom(
      0,
      2,
      -1,
      1.5,
      true,
      null,
      'string',
      '(',
      [],
      ['string'],
      ['a', 'a'],
      [1],
      {},
    );
    const { schema } = fc.letrec((tie) => ({
      schema: fc.dictionary(
        fc.constantFrom(...keywords.filter((name) => name !== '$ref')),
        fc.oneof({ maxDepth: 2 }, data, data, tie('schema'), fc.array(tie('schema'), { maxLength: 1 })),
        { maxKeys: 2 },
      ),
    }));
    const { checker } = checkerFor();
    const agree = (parameters) => {
      const findings = checker.checkText('demo.tool.js', tool({ schema: JSON.stringify({ parameters }) }));
      const compile = () => compileSchema(parameters, { applyDefaults: false });
      if (findings.some(({ code }) => code === 'invalid-schema')) assert.throws(compile);
      else compile();
    };
    fc.assert(fc.property(schema, agree), { seed: 11, numRuns: 150 });
  }).timeout(60_000);
});

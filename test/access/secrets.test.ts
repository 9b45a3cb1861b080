import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { hasWholeInput, withoutMasked } from '../../src/access/masking';
import { Masker, SECRET_MASK } from '../../src/model/masker';
import { secretsIn } from '../../src/model/secrets';
import { isSecretVariable } from '../../src/model/variables';
import { hideSecrets, restoreSecrets } from '../../src/processes/webview/panel/json/hidden-secrets';

/** Whether `name` is secret as a variable, and as a parameter. */
const verdicts = (name, schema?) => [
  isSecretVariable(name, { environmentSchema: schema }),
  secretsIn({ [name]: 'value' }, schema).length > 0,
];

describe('the rule for what is secret', () => {
  const SECRET = `GITHUB_TOKEN PASSPHRASE PGPASSWORD password2 SECRETS clientSecretId API_KEY APIKEY apiKeys key
    accesstoken KEY_ID AWS_KEY_2 tokenValue x-token-id APIKeyId`;
  const PLAIN = 'MAX_TOKENS maxTokens KEYBOARD_LAYOUT keyword TOKENIZER KEYS_PER_PAGE DATABASE_URL';
  for (const [names, expected] of [
    [SECRET, true],
    [PLAIN, false],
  ]) {
    for (const name of names.split(/\s+/))
      it(`takes ${name} for ${expected ? 'a' : 'no'} secret`, () =>
        assert.deepEqual(verdicts(name), [expected, expected]));
  }

  const $defs = {
    'a/b c': { writeOnly: true },
    chain: { $ref: '#/$defs/a~1b%20c' },
    anchored: { $anchor: 'pin', format: 'password' },
    named: { $id: 'pin.json', writeOnly: true },
    loop: { allOf: [{ $ref: '#/$defs/loop' }] },
    open: { writeOnly: false },
  };
  for (const [name, schema, expected] of [
    ['PIN', { writeOnly: true }, true],
    ['PIN', { format: 'password' }, true],
    ['PIN', { $ref: '#/$defs/chain' }, true],
    ['PIN', { $ref: '#pin' }, true],
    ['PIN', { $ref: 'pin.json' }, true],
    ['PIN', { anyOf: [{ $ref: '#/$defs/chain' }, { type: 'null' }] }, true],
    ['PIN', { $ref: '#/$defs/loop' }, false],
    ['PIN', { $ref: '#/$defs/absent' }, false],
    ['SORT_KEY', { writeOnly: false }, false],
    ['SORT_KEY', { $ref: '#/$defs/open' }, false],
  ]) {
    it(`says ${expected} of ${name} with ${JSON.stringify(schema)}`, () =>
      assert.deepEqual(verdicts(name, { $defs, properties: { [name]: schema } }), [expected, expected]));
  }

  it('looks at any depth, and applies a mark only where it stands', () => {
    const properties = {
      login: { properties: { code: { writeOnly: true }, key: { writeOnly: false } } },
      pins: { items: { format: 'password' } },
      more: { items: { $ref: '#' } },
    };
    const params = {
      code: 'no',
      key: 'a',
      login: { user: 'ada', code: 'b', key: 'no' },
      pins: [12],
      more: [{ login: { code: 'c' } }],
      secrets: { any: ['d'] },
      maxTokens: 5,
    };
    assert.deepEqual(secretsIn(params, { properties }), ['a', 'b', '12', 'c', 'd']);
  });

  it('finds the password in a URL, unless the schema opts out', () => {
    const urls = { a: 'postgres://u:hunter2@db/x', b: 'see redis://:p@ss@db', c: 'http://db:80/@ada' };
    assert.deepEqual(secretsIn(urls), ['hunter2', 'p@ss']);
    assert.deepEqual(secretsIn(urls, { properties: { a: { writeOnly: false } } }), ['p@ss']);
  });
});

describe('masking', () => {
  it('finds a secret as it is, in JSON and in a URL', () => {
    const holds = (middle) => {
      const secret = `QQ${middle}ZZ`;
      const spellings = [
        secret,
        JSON.stringify(secret),
        encodeURIComponent(secret),
        new URLSearchParams({ a: secret }),
      ];
      for (const text of spellings)
        assert.doesNotMatch(new Masker().add([secret]).mask(`<${text}>`), /QQ|ZZ/);
    };
    fc.assert(fc.property(fc.string({ unit: 'binary' }), holds), { seed: 1 });
  });

  it('finds the lines of a key that is logged inside an object', () => {
    const key = `${'Q'.repeat(64)}\n${'Z'.repeat(64)}\n`;
    assert.doesNotMatch(new Masker().add([key]).mask(inspect({ key })), /Q|Z/);
  });

  it('leaves alone the text in which a short or numeric secret merely occurs', () => {
    const masked = new Masker()
      .add(['pw', '1000'])
      .maskValue(['pw', 'upward', 'x://u:pw@h', 1000, 21000, 'n=1000']);
    assert.deepEqual(masked, ['••••••', 'upward', 'x://u:••••••@h', '••••••', 21000, 'n=••••••']);
  });

  it('never sends a stored mask as a parameter', () => {
    const stored = { a: SECRET_MASK, [SECRET_MASK]: 1, b: { c: `Bearer ${SECRET_MASK}`, d: 1 } };
    assert.deepEqual(withoutMasked(stored), { b: { d: 1 } });
    assert.equal(hasWholeInput({ params: stored }), false);
    assert.equal(hasWholeInput({ omitted: ['params'] }), false);
    assert.equal(hasWholeInput({ params: { b: [1] }, omitted: ['value'] }), true);
  });

  it("gives back each secret of the panel's JSON view, wherever its mask was moved", () => {
    const params = { logins: [{ password: 'first' }, { password: 1234 }], url: 'x://u:third@old' };
    const { text, hidden } = hideSecrets(params, {});
    assert.doesNotMatch(text, /first|1234|third/);
    const edited = JSON.parse(text.replace('@old', '@new'));
    edited.logins.shift();
    assert.deepEqual(restoreSecrets(edited, hidden), {
      logins: [{ password: 1234 }],
      url: 'x://u:third@new',
    });
  });
});

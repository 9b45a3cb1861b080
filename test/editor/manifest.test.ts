import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { combineManifests } from '../../scripts/manifest/combine';
import { EDITOR, chineseBundle, readFromFeatures } from '../../scripts/manifest/features';
import { KINDS } from '../../src/kinds';
import { GRID_TEXTS } from '../../src/protocol/grid';
import { PANEL_TEXTS } from '../../src/protocol/panel';
import { translatableTexts } from './support/translatable';

const combine = (manifests) =>
  combineManifests(Object.entries(manifests).map(([feature, contents]) => ({ feature, contents })));
const withCommand = (command, title = { en: 'Go', zh: '走' }) => ({
  contributes: { commands: [{ command, title }] },
});

describe("the features' manifests", () => {
  it('are joined in their order, with texts moved out by id', () => {
    const { contributes, texts, activationEvents } = combine({
      a: { ...withCommand('toolcrib.a'), activationEvents: ['onUri'] },
      b: { ...withCommand('toolcrib.b'), activationEvents: ['onUri'], order: 1 },
    });
    assert.deepEqual(contributes.commands, [
      { command: 'toolcrib.b', title: '%b.commands.toolcrib.b.title%', category: 'Toolcrib' },
      { command: 'toolcrib.a', title: '%a.commands.toolcrib.a.title%', category: 'Toolcrib' },
    ]);
    assert.equal(texts.zh['a.commands.toolcrib.a.title'], '走');
    assert.deepEqual(activationEvents, ['onUri']);
  });

  it('may not clash or lack a language', () => {
    const titled = (title) => ({ contributes: { configuration: { title } } });
    assert.throws(() => combine({ a: titled('A'), b: titled('B') }), /configuration\.title/);
    assert.throws(
      () => combine({ a: withCommand('toolcrib.a'), b: withCommand('toolcrib.a') }),
      /toolcrib\.a/,
    );
    assert.throws(() => combine({ a: withCommand('toolcrib.a', { en: 'Go' }) }), /both "en" and "zh"/);
  });

  it('give every command a toolcrib id and a translated title', () => {
    for (const { command, title } of combineManifests(readFromFeatures('manifest.json')).contributes
      .commands) {
      assert.match(command, /^toolcrib\./);
      assert.match(title, /^%.+%$/, command);
    }
  });

  it('translate what Restricted Mode says of the extension', () => {
    const { capabilities, texts } = combineManifests(readFromFeatures('manifest.json'));
    assert.match(texts.zh[capabilities.untrustedWorkspaces.description.slice(1, -1)], /\p{Script=Han}/u);
  });

  it("offer a script's commands by what its row can do, and name no kind", () => {
    const { menus } = combineManifests(readFromFeatures('manifest.json')).contributes;
    const clauses = menus['view/item/context']
      .filter(({ when }) => when.startsWith('view == toolcrib.tools '))
      .map(({ when }) => when.split('viewItem')[1]);
    assert.ok(clauses.length > 0);
    for (const clause of clauses)
      for (const { name } of KINDS) assert.doesNotMatch(clause, new RegExp(`\\b${name}\\b`));
  });
});

describe('Chinese strings', () => {
  const translations = new Map(
    readFromFeatures('zh-cn.json').map(({ feature, contents }) => [feature, contents]),
  );
  const placeholders = (text) => (text.match(/\{\w+\}/g) ?? []).sort();

  for (const { name, editor, template } of KINDS) {
    it(`of the kind ${name} are in its descriptor, and the same as in the features`, () => {
      const bundle = chineseBundle();
      for (const { en, zh } of [editor.title, template.label, template.detail]) {
        assert.match(zh, /\p{Script=Han}/u, en);
        assert.equal(bundle[en] ?? zh, zh, `A feature translates "${en}" differently.`);
      }
    });
  }

  for (const feature of fs.readdirSync(EDITOR).filter((name) => !name.endsWith('.ts'))) {
    it(`of ${feature} are complete, used, and the same as in other features`, () => {
      const own = translations.get(feature) ?? {};
      const ofWebview = Object.values({ panel: PANEL_TEXTS, notebook: GRID_TEXTS }[feature] ?? {});
      const used = new Set([...translatableTexts(path.join(EDITOR, feature)), ...ofWebview]);
      assert.deepEqual(Object.keys(own).sort(), [...used].sort());
      const bundle = chineseBundle();
      for (const [english, chinese] of Object.entries(own)) {
        assert.deepEqual(placeholders(chinese), placeholders(english), english);
        assert.equal(bundle[english], chinese, `Another feature translates "${english}" differently.`);
      }
    });
  }
});

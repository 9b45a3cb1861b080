// Finds what each folder of src/frontends/editor/ declares. docs/extending-the-editor.md describes the files.
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../setup/commands');

const EDITOR = path.join(ROOT, 'src', 'frontends', 'editor');

/** @returns `{ feature, contents }` for each folder that has the JSON file `name` */
function readFromFeatures(name) {
  return fs
    .readdirSync(EDITOR)
    .sort()
    .filter((feature) => fs.existsSync(path.join(EDITOR, feature, name)))
    .map((feature) => ({ feature, contents: require(path.join(EDITOR, feature, name)) }));
}

/** Every feature's Chinese strings, as the one bundle that the editor loads. */
function chineseBundle() {
  return Object.assign({}, ...readFromFeatures('zh-cn.json').map(({ contents }) => contents));
}

module.exports = { EDITOR, chineseBundle, readFromFeatures };

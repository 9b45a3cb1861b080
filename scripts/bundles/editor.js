const { chineseBundle } = require('../manifest/features');
const { generatedFiles } = require('../manifest/generate');

module.exports = {
  bundles: [
    {
      entry: 'src/frontends/editor/extension.ts',
      out: 'extension.js',
      split: ['src/frontends/editor/features.ts', 'src/frontends/editor/services/services.ts'],
    },
  ],
  after({ emit }) {
    for (const [file, contents] of generatedFiles()) emit(file, contents);
    emit('l10n/bundle.l10n.zh-cn.json', JSON.stringify(chineseBundle()));
  },
};

const { chineseBundle } = require('../manifest/features');
const { generatedFiles } = require('../manifest/generate');

module.exports = {
  bundles: [
    {
      entry: 'src/extension.ts',
      out: 'extension.js',
      split: ['src/editor/features.ts', 'src/editor/services/services.ts'],
    },
  ],
  after({ emit }) {
    for (const [file, contents] of generatedFiles()) emit(file, contents);
    emit('l10n/bundle.l10n.zh-cn.json', JSON.stringify(chineseBundle()));
  },
};

module.exports = { lazyLibraries: { 'iconv-lite': 'iconv-lite', jschardet: 'jschardet' } };

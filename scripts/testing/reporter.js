const { reporters } = require('mocha');
const { writeTally } = require('./tally');

/** Mocha's usual output, and a tally for scripts/test.js. A test that passes only when retried is flaky. */
module.exports = class TallyReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const [failed, flaky] = [[], []];
    runner.on('retry', (test, error) =>
      reporters.Base.consoleLog(`Retrying "${test.title}": ${error.stack}`),
    );
    runner.on('pass', (test) => test.currentRetry() > 0 && flaky.push(test.fullTitle()));
    runner.on('fail', (test) => failed.push(test.fullTitle()));
    runner.once('end', () => writeTally({ passed: runner.stats.passes, failed, flaky }));
  }
};

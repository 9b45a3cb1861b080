const { reporters } = require('mocha');
const { recordTally } = require('./tally');

/** Mocha's usual output, and its counts added to the tally. */
module.exports = class TallyReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => recordTally({ passed: runner.stats.passes, failed: runner.stats.failures }));
  }
};

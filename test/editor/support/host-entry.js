// The editor loads this file into the extension host and calls `run`.
const { format } = require('node:util');
const Mocha = require('mocha');

// The prefix tells Mocha's lines from the editor's own.
const print = (...parts) => console.log(`[mocha]${format(...parts)}`);

exports.run = async () => {
  const { files, ...options } = JSON.parse(process.env.TOOLCRIB_TEST_PLAN);
  Mocha.reporters.Base.consoleLog = print;
  const mocha = new Mocha({
    ...options,
    forbidOnly: true,
    reporter: require('../../../scripts/testing/reporter'),
  });
  files.forEach((file) => mocha.addFile(file));
  try {
    require('tsx/cjs');
    const failures = await new Promise((resolve) => mocha.run(resolve));
    if (failures > 0) throw new Error(`${failures} failed`);
  } catch (error) {
    print(error.message);
    throw error;
  }
};

import assert from 'node:assert/strict';
import { openWorkspace } from '../../src/frontends/library';
import { makeFolder, writeFiles } from '../support/folders';

/** The members of a PromptX tool whose `execute(params, context)` has this body. */
export const members = (body, more = '') =>
  `getMetadata() { return {}; }, ${more && `${more},`} async execute(params, context) { ${body} }`;

export const tool = (body, more = '') => `module.exports = { ${members(body, more)} };`;

export const eidos = (code, section = {}, more = {}) =>
  `export const meta = ${JSON.stringify({ type: 'tool', funcName: 'main', tool: { name: 'main', description: 'A test.', ...section }, ...more })};\n${code}`;

export function valueOf(outcome) {
  assert.equal(outcome.ok, true, JSON.stringify(outcome));
  return outcome.value;
}

/** Compares the fields that `expected` names. A RegExp stands for text that matches it. */
export function assertFails(outcome, expected) {
  assert.equal(outcome.ok, false, JSON.stringify(outcome));
  for (const [key, wanted] of Object.entries(expected)) {
    if (wanted instanceof RegExp) assert.match(outcome.error[key], wanted);
    else assert.deepEqual(outcome.error[key], wanted, JSON.stringify(outcome.error));
  }
}

/** Call it in a `describe`. Each test gets an open workspace; they share one home. */
export function useWorkspace() {
  const world = {};
  before(() => void (world.home = makeFolder()));
  beforeEach(async () => {
    world.root = makeFolder();
    world.crib = await openWorkspace(world.root, { home: world.home });
  });
  afterEach(() => world.crib.close());

  /** Writes `files` and runs the first. Text alone is `main.tool.js`. */
  world.run = (files, params, options) => {
    const named = typeof files === 'string' ? { 'main.tool.js': files } : files;
    writeFiles(world.root, named);
    world.target = Object.keys(named)[0];
    return world.again(params, options);
  };
  world.again = (params, options) => world.crib.run(world.target, params, { timeoutMs: 15_000, ...options });
  world.value = async (...args) => valueOf(await world.run(...args));
  return world;
}

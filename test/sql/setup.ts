import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { inspect } from 'node:util';
import { nativeSqlite } from '../../src/sql/files/native-sqlite';
import { Workspace } from '../../src/workspace';
import { assertFails as assertToolFails } from '../run/setup';
import { makeFolder, writeFiles } from '../support/folders';

const show = (outcome) => inspect(outcome, { depth: 4 });

/** As in the tests of tools, but an Outcome here may hold a BigInt. */
export function valueOf(outcome) {
  assert.equal(outcome.ok, true, show(outcome));
  return outcome.value;
}

export function assertFails({ value: _value, ...outcome }, expected) {
  assertToolFails(outcome, expected);
}

/** A UDF script. `code` declares the function `main`. */
export const udf = (name, code, { deterministic = false, ...more } = {}) =>
  `export const meta = ${JSON.stringify({ type: 'udf', funcName: 'main', udf: { name, deterministic }, ...more })};\n${code}`;

/** An action whose function has this body, with `row`, `ctx` and its own `table` at hand. */
export const action = (name, body) =>
  `export const meta = ${JSON.stringify({ type: 'action', funcName: 'main', action: { name, description: 'A test.' } })};
export async function main(row, ctx) { const table = eidos.currentSpace.table(ctx.tableId);\n${body} }`;

/** `describe`, for tests that need the sqlite3 program. `npm test` installs it, and under CI they always run. */
export const describeWithNative =
  process.env.CI || !spawnSync('sqlite3', ['-version']).error ? describe : describe.skip;

/** Whether this Node reads and saves database files under SQLite's own locks. */
export const HAS_LOCKS = !!nativeSqlite();

/** What the sqlite3 program prints for this SQL. */
export function native(file, sql) {
  return execFileSync('sqlite3', ['-bail', file], {
    input: sql,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  }).trimEnd();
}

/** Runs a cell that must succeed, and gives the rows of its last statement. */
export async function rowsOf(connection, sql, options) {
  const outcome = await connection.run(sql, options);
  assert.equal(outcome.ok, true, JSON.stringify(outcome));
  const { id, rowCount } = outcome.results.at(-1);
  const rows = [];
  for await (const page of rowCount > 0 ? connection.pages(id) : []) rows.push(...page);
  return rows;
}

/** Call it in a `describe`. Each test gets an open workspace. */
export function useSql() {
  const world = {};
  before(() => void (world.home = makeFolder()));
  beforeEach(() => {
    world.root = makeFolder();
    world.db = path.join(world.root, 'data.db');
    world.workspace = new Workspace({ root: world.root, home: world.home, keepWarm: false });
    world.notices = [];
  });
  afterEach(() => world.workspace.close());

  world.write = (files) => writeFiles(world.root, files);
  world.connect = async (db) => {
    const connection = (await world.workspace.sql()).connect({ db });
    connection.onNotice((notice) => world.notices.push(notice));
    return connection;
  };
  return world;
}

/** A script of any other kind. `code` declares the function `main`, and starts on line 2. */
export const script = (type, section, code) =>
  `export const meta = ${JSON.stringify({ type, funcName: 'main', [type]: section })};\n${code}`;

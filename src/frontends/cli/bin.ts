#!/usr/bin/env node
// Starts the command line from V8's code cache, since parsing it would take a quarter of a short run.
// Node 22 has `module.enableCompileCache` for this, and Node 20 has not.
import fs from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { tryOr } from '../../base/errors';
import { hashOf } from '../../base/hash';
import { shippedFile } from '../../shipped';
import { replaceFile } from '../../store/disk';
import { resolveHome } from '../../store/home';

const filename = shippedFile('cli-main.js');
const source = fs.readFileSync(filename, 'utf8');
const cacheFile = path.join(resolveHome(), 'cache', `cli-${process.versions.v8}-${process.arch}`);
// V8 itself compares only the length of the source.
const stamp = Buffer.from(hashOf(source));

const stored = tryOr(() => fs.readFileSync(cacheFile), Buffer.alloc(0));
const cachedData = stamp.equals(stored.subarray(0, stamp.length)) ? stored.subarray(stamp.length) : undefined;

const script = new Script(Module.wrap(source), { filename, cachedData });
script.runInThisContext()({}, require, { exports: {} }, filename, __dirname);

// Written last, so that it holds the functions that ran. Where there is no home yet, none is made.
if (script.cachedDataRejected !== false) {
  process.once('beforeExit', () => {
    const contents = Buffer.concat([stamp, script.createCachedData()]);
    replaceFile(cacheFile, contents, { mode: 0o600 }).catch(() => undefined);
  });
}

// Parsing a front end's bundle is the largest part of its start. Node 22 has `module.enableCompileCache`
// for this, but Node 20 has not, and in an editor it would act on every extension.
import fs from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import { tryOr } from '../base/errors';
import { shippedFile } from '../shipped';
import { replaceFile } from './disk';
import { stampOf } from './file-snapshot';
import { resolveHome } from './home';

const WRAPPER = '(function (module, require, __filename, __dirname) {';

interface LoadedBundle {
  exports: unknown;
  /** Renews a stale cache. Call it late, so that the cache holds the functions that ran. */
  saveCache: () => void;
}

/** Runs dist/NAME-main.js from V8's code cache in the home. Where there is no home yet, none is made. */
export function loadBundle(name: string): LoadedBundle {
  const filename = shippedFile(`${name}-main.js`);
  // V8 itself compares only the length of the source.
  const stamp = Buffer.from(`${stampOf(fs.statSync(filename))}\n`);
  const source = fs.readFileSync(filename, 'utf8');
  const cacheFile = path.join(resolveHome(), 'cache', `${name}-${process.versions.v8}-${process.arch}`);
  const stored = tryOr(() => fs.readFileSync(cacheFile), Buffer.alloc(0));
  const isCurrent = stamp.equals(stored.subarray(0, stamp.length));

  const script = new Script(`${WRAPPER}${source}\n})`, {
    filename,
    columnOffset: -WRAPPER.length,
    cachedData: isCurrent ? stored.subarray(stamp.length) : undefined,
  });
  const module = { exports: {} };
  script.runInThisContext()(module, require, filename, path.dirname(filename));
  return {
    exports: module.exports,
    saveCache() {
      if (script.cachedDataRejected === false) return;
      const contents = Buffer.concat([stamp, script.createCachedData()]);
      replaceFile(cacheFile, contents, { mode: 0o600 }).catch(() => undefined);
    },
  };
}

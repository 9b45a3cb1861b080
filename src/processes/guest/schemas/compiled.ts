/* eslint-disable @typescript-eslint/no-require-imports -- each helper loads only for a schema that uses it */
import type { ValidateFunction } from 'ajv';
import { buildPattern } from '../../../base/pattern';
import type { Problem } from '../../../base/errors';
import { problemsOf } from './ajv-problems';

/** All that the code from schema/compile.ts can ask for. */
function requireHelper(name: string): unknown {
  switch (name) {
    case 'pattern':
      return buildPattern;
    case 'formats':
      return require('ajv-formats/dist/formats').fullFormats;
    case 'ajv/dist/runtime/equal':
      return require('ajv/dist/runtime/equal');
    case 'ajv/dist/runtime/ucs2length':
      return require('ajv/dist/runtime/ucs2length');
    default:
      throw new Error(`The validator needs ${name}, which is not available.`);
  }
}

/** Turns compiled code into a check that fills defaults in place, and finds no problems in a valid value. */
export function loadValidator(code: string): (value: unknown) => Problem[] {
  const loaded = { exports: {} };
  new Function('module', 'exports', 'require', code)(loaded, loaded.exports, requireHelper);
  const validate = loaded.exports as ValidateFunction;
  return (value) => (validate(value) ? [] : problemsOf(validate.errors ?? [], value));
}

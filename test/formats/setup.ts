import { formatOf } from '../../src/formats';
import { readSource } from '../../src/formats/read';

/** The only script of a file, if it has one. */
export const readScript = (file, text) => readSource(file, text).scripts[0];

export const withReportedMetadata = (script, reported) => formatOf(script).withReport(script, reported);

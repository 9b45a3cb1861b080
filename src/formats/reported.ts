import { withEidosReport } from './eidos/metadata';
import { withPromptxReport } from './promptx/metadata';
import type { ReportedMetadata, Script } from '../model/script';

const BY_FORMAT = { promptx: withPromptxReport, eidos: withEidosReport };

/** A copy of `script` with those of its computed parts filled in that a guest reported. */
export function withReportedMetadata(script: Script, reported: ReportedMetadata): Script {
  return BY_FORMAT[script.format](script, reported);
}

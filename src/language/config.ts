import path from 'node:path';
import type { Finding } from '../authoring/findings';
import { Lines } from '../authoring/lines';
import { LIMITS } from '../base/limits';
import { readConfig } from '../catalog/server-list';
import { parseConfig } from '../formats/server/config';
import { CONFIG_FILE } from '../model/server';
import { FileSnapshot } from '../store/file-snapshot';
import { MAX_FINDINGS_PER_FILE } from './inspect';

/** The mistakes in a workspace's toolcrib.json: in this text, or else on disk. */
export function checkConfig(given: string | undefined, root: string): Finding[] {
  const { config, text } =
    given === undefined
      ? readConfig(new FileSnapshot(path.join(root, CONFIG_FILE), LIMITS.sourceBytes), root)
      : { config: parseConfig(given, root), text: given };
  const lines = new Lines(text);
  const inOrder = config.faults.toSorted((a, b) => a.start - b.start).slice(0, MAX_FINDINGS_PER_FILE);
  return inOrder.map((fault) => ({
    file: CONFIG_FILE,
    ...lines.rangeOf(fault),
    severity: fault.harmless ? 'warning' : 'error',
    code: 'invalid-config',
    message: fault.message,
    fixes: [],
  }));
}

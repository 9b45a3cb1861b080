import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { BuildGuestApi } from '../../../protocol/build-guest';
import { execute } from '../script/execute';
import { startGuest } from '../start';

const KEPT_OUTPUT = 2000;

/** A folder whose `node` is this Node, since the user may have none, and an addon must fit this one. */
function folderWithNode(): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'bin-'));
  const script = `#!/bin/sh\nexec '${process.execPath.replaceAll("'", `'\\''`)}' "$@"\n`;
  fs.writeFileSync(path.join(folder, 'node'), script, { mode: 0o755 });
  return folder;
}

startGuest<BuildGuestApi, object>(() => ({
  async run({ script, env, searchFirst }) {
    const PATH = [folderWithNode(), ...searchFirst, process.env.PATH].join(path.delimiter);
    const options = { shell: true, timeout: 0, env: { ...env, PATH, HOME: os.tmpdir() } };
    const { exitCode, stdout, stderr } = await execute(script, [], options);
    return { exitCode: exitCode ?? 1, output: `${stdout}\n${stderr}`.trim().slice(-KEPT_OUTPUT) };
  },
}));

import fs from 'node:fs/promises';
import { isDatabase, MAGIC } from './faults';

/** Many other programs name their files `.db`. An empty file is an empty database. */
export async function isDatabaseFile(file: string): Promise<boolean> {
  let handle;
  try {
    handle = await fs.open(file);
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(MAGIC.length));
    return bytesRead === 0 || isDatabase(buffer);
  } catch {
    return false; // It went away, or is not ours to read.
  } finally {
    await handle?.close();
  }
}

import { randomUUID } from 'node:crypto';
import { ToolcribError } from '../../base/errors';
import { MIB } from '../../base/limits';
import type { SandboxTools } from '../backend';
import { isMcpResult } from '../results';
import { checkNames, checkSize, notAFile, type Entry, type SessionFiles } from './files';

const READ_BYTES = 2 * MIB;
// In base64 this fits one argument of a shell.
const WRITE_BYTES = 60_000;
const KINDS: Record<string, Entry['kind']> = { f: 'file', d: 'folder' };
const DESCRIBE = String.raw`-printf '%y %s %T@ %f\0' | base64`;

function quoted(names: readonly string[]): string {
  checkNames(names);
  return `'${['.', ...names].join('/').replaceAll("'", `'\\''`)}'`;
}

/** The files of a remote session, through its shell. That works on every service, with or without routes for files. */
export class FilesByShell implements SessionFiles {
  /** @param onNotice hears of lost state, which a session reports once, to whichever call comes next */
  constructor(
    private readonly sandbox: SandboxTools,
    private readonly onNotice?: (text: string) => void,
  ) {}

  async list(folder: readonly string[]): Promise<Entry[]> {
    const entries = await this.entries(`find ${quoted(folder)} -mindepth 1 -maxdepth 1 ${DESCRIBE}`);
    // The sandbox wrote this list, and whoever copies the folder out joins each name to a path on this machine.
    return entries.filter(({ name }) => name !== '.' && name !== '..');
  }

  async stat(file: readonly string[]): Promise<Entry | undefined> {
    return (await this.entries(`find ${quoted(file)} -maxdepth 0 2>/dev/null ${DESCRIBE}`))[0];
  }

  async read(file: readonly string[]): Promise<Uint8Array> {
    const entry = await this.stat(file);
    if (entry?.kind !== 'file') throw notAFile(file);
    checkSize(file, entry.size);
    const pieces: Buffer[] = [];
    for (let block = 0; block * READ_BYTES < entry.size; block++) {
      const command = `dd if=${quoted(file)} bs=${READ_BYTES} skip=${block} count=1 status=none | base64`;
      pieces.push(await this.run(command));
    }
    return Buffer.concat(pieces);
  }

  async write(file: readonly string[], bytes: Uint8Array): Promise<void> {
    checkSize(file, bytes.length);
    const draft = quoted([...file.slice(0, -1), `.upload-${randomUUID()}`]);
    const target = quoted(file);
    try {
      for (let start = 0; start === 0 || start < bytes.length; start += WRITE_BYTES) {
        const piece = Buffer.from(bytes.subarray(start, start + WRITE_BYTES)).toString('base64');
        await this.run(`printf %s '${piece}' | base64 -d >> ${draft}`);
      }
      await this.run(`chmod --reference=${target} ${draft} 2>/dev/null; mv -T ${draft} ${target}`);
    } catch (error) {
      await this.run(`rm -f ${draft}`).catch(() => undefined);
      throw error;
    }
  }

  async makeFolder(folder: readonly string[]): Promise<void> {
    await this.run(`mkdir ${quoted(folder)}`);
  }

  private async entries(command: string): Promise<Entry[]> {
    const lines = (await this.run(command)).toString().matchAll(/(\w) (\d+) (\S+) ([^/\0]+)\0/g);
    return [...lines].map(([, type, size, time, name]) => ({
      name: name!,
      kind: KINDS[type!] ?? 'other',
      size: Number(size),
      modifiedAt: Number(time) * 1000,
    }));
  }

  /** Gives what the command printed in base64, decoded. */
  private async run(command: string): Promise<Buffer> {
    const outcome = await this.sandbox.callTool('run_shell_command', { command });
    if (!outcome.ok) throw ToolcribError.fromInfo(outcome.error);
    const items = isMcpResult(outcome.value) ? outcome.value.content : [];
    const said = (stream: string) => items.find(({ description }) => description === stream)?.text ?? '';
    if (said('notice')) this.onNotice?.(said('notice'));
    if (said('returncode') === '0' && !said('stderr')) return Buffer.from(said('stdout'), 'base64');
    const message = `The session's files cannot be reached: ${said('stderr').trim()}`;
    throw new ToolcribError('REMOTE_FAILED', message, { hint: 'Refresh the list of files, and try again.' });
  }
}

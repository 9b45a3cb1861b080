// What `sandbox.fs` of AgentScope 1.1 asks for, under /proxy/ID/workspace/. Toolcrib's client copies files this way too.
import type { IncomingMessage } from 'node:http';
import { ToolcribError, tryOr, type ErrorCode } from '../../base/errors';
import { LARGEST_FILE_BYTES, shownPath, type Entry } from '../../sessions/files/files';
import { explainFileFault, makeFolders, namesOf, noSuchFile } from '../../sessions/files/transfer';
import type { SessionManager } from '../../sessions/manager';
import type { LocalSandbox } from '../../sessions/sandbox';
import { Arguments } from './arguments';
import { bodyOf, bytesOf, Refusal, shown } from './request';
import { explained, sandboxNamed } from './route';

export const FILE_ROUTE = /^\/proxy\/([^/]+)\/workspace\/([^/]+)$/;

const TYPES = { file: 'file', folder: 'dir', other: 'other' };
const STATUSES: Partial<Record<ErrorCode, number>> = {
  INVALID_PARAMS: 400,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  INVALID_DATA: 409,
  TOO_LARGE: 413,
};

interface FileRequest {
  box: LocalSandbox;
  request: IncomingMessage;
  query: Arguments;
}

function infoOf(names: readonly string[], { name, kind, size, modifiedAt }: Entry): object {
  const mtime_ms = Math.floor(modifiedAt);
  return { path: shownPath(names), name, type: TYPES[kind], size: kind === 'file' ? size : null, mtime_ms };
}

async function infoAt({ files }: LocalSandbox, names: string[]): Promise<object> {
  const entry = await files.stat(names);
  if (!entry) throw noSuchFile(names);
  return infoOf(names, entry);
}

async function write(box: LocalSandbox, file: string, bytes: Uint8Array): Promise<object> {
  await box.upload(file, bytes);
  return infoAt(box, namesOf(file));
}

async function writeMany({ box, request }: FileRequest): Promise<object> {
  const headers = { 'content-type': request.headers['content-type'] ?? '' };
  const body = new Response(await bytesOf(request, undefined, LARGEST_FILE_BYTES), { headers });
  const form = await body.formData().catch(() => {
    throw new Refusal('The body must be a multipart form of files and paths.', 400);
  });
  const files = form.getAll('files').filter((file) => typeof file !== 'string');
  const given = form.getAll('paths');
  const paths = (given.length > 0 ? given : files.map(({ name }) => name)).map(namesOf).map(shownPath);
  if (paths.length !== files.length) throw new Refusal('There must be as many paths as files.', 400);
  const written = [];
  for (const [at, file] of files.entries())
    written.push(await write(box, paths[at]!, Buffer.from(await file.arrayBuffer())));
  return written;
}

async function list(box: LocalSandbox, folder: string[], depth: number): Promise<object[]> {
  const found = [];
  for (const entry of await box.files.list(folder)) {
    const names = [...folder, entry.name];
    found.push([infoOf(names, entry)]);
    if (entry.kind === 'folder' && depth > 1) found.push(await list(box, names, depth - 1));
  }
  return found.flat();
}

function at<T>(file: string, work: (names: string[]) => Promise<T>): Promise<T> {
  const names = namesOf(file);
  return work(names).catch((error: unknown) => Promise.reject(explainFileFault(error, names)));
}

const ROUTES: Record<string, (call: FileRequest) => Promise<object>> = {
  'GET file': ({ box, query }) => box.download(query.text('path')),
  'PUT file': async ({ box, query, request }) =>
    write(box, query.text('path'), await bytesOf(request, undefined, LARGEST_FILE_BYTES)),
  'POST files:batch': writeMany,
  'GET list': ({ box, query }) =>
    at(query.text('path'), (names) => list(box, names, Number(query.text('depth', '1')))),
  'GET exists': ({ box, query }) =>
    at(query.text('path'), async (names) => ({ exists: (await box.files.stat(names)) !== undefined })),
  'DELETE entry': ({ box, query }) =>
    at(query.text('path'), (names) => box.files.remove(names).then(() => ({}))),
  async 'POST move'({ box, request }) {
    const args = new Arguments(await bodyOf(request));
    const to = namesOf(args.text('destination'));
    return at(args.text('source'), async (from) => {
      await infoAt(box, from);
      await makeFolders(box.files, to.slice(0, -1));
      await box.files.move(from, to);
      return infoAt(box, to);
    });
  },
  'POST mkdir': async ({ box, request }) =>
    at(new Arguments(await bodyOf(request)).text('path'), async (names) => {
      const created = !(await box.files.stat(names));
      await makeFolders(box.files, names);
      return { created };
    }),
};

/** Gives a file's bytes, or what to send as JSON. */
export async function answerFileRoute(sessions: SessionManager, request: IncomingMessage): Promise<object> {
  const { pathname, searchParams } = new URL(request.url!, 'http://localhost');
  const [, id = '', name = ''] = FILE_ROUTE.exec(pathname) ?? [];
  const route = ROUTES[`${request.method} ${tryOr(() => decodeURIComponent(name), name)}`];
  if (!route) throw new Refusal(`There is no route ${request.method} ${shown(pathname)}.`, 404);
  try {
    const query = new Arguments(Object.fromEntries(searchParams));
    return await route({ box: sandboxNamed(sessions, id), request, query });
  } catch (error) {
    if (!(error instanceof ToolcribError)) throw error;
    const { code, message, hint } = error;
    throw new Refusal(explained(error), STATUSES[code], {}, { code, message, hint });
  }
}

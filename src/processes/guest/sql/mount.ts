// sql.js keeps each file in one array, and has no API for any other storage. So this reaches into its file system,
// Emscripten's MEMFS, whose field names are minified. Every SQL test fails if a new sql.js lays it out otherwise.
import { isRecord } from '../../../base/json';
import { tryOr } from '../../../base/errors';
import type { PagedFile } from './paged-file';

type FileNode = Record<string, unknown>;

const NOTHING = new Uint8Array(0);
/** SQLite makes a disk I/O error of it. Nothing may be thrown through its own frames. */
const FAILED = -1;

/** The node of the file that `create` makes, caught as MEMFS enters it in its folder, which is a plain object. */
function nodeMadeBy(name: string, create: () => void): FileNode {
  let node: FileNode | undefined;
  Object.defineProperty(Object.prototype, name, {
    configurable: true,
    set(this: object, value: FileNode) {
      node = value;
      Object.defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true });
    },
  });
  try {
    create();
  } finally {
    Reflect.deleteProperty(Object.prototype, name);
  }
  return node!;
}

/** `create` makes a file of this name in sql.js from the bytes that it gets. From then on `file` is its content. */
export function mount(file: PagedFile, name: string, create: (bytes: Uint8Array) => void): void {
  const marker = new Uint8Array(7);
  const node = nodeMadeBy(name, () => create(marker));
  const fieldWith = (test: (value: unknown) => boolean) =>
    Object.keys(node).findLast((key) => test(node[key]))!;
  const size = fieldWith((value) => value === marker.length);
  const content = fieldWith((value) => value instanceof Uint8Array);
  const operations = fieldWith((value) => isRecord(value) && 'read' in value);
  const transfer =
    (method: 'read' | 'write') =>
    (_stream: unknown, heap: Int8Array, offset: number, length: number, position: number) =>
      tryOr(() => file[method](new Uint8Array(heap.buffer, offset, length), position), FAILED);
  node[operations] = { ...(node[operations] as object), read: transfer('read'), write: transfer('write') };
  // MEMFS itself sets these two, to truncate the file.
  Object.defineProperties(node, {
    [size]: { get: () => file.size, set: (bytes: number) => file.resize(bytes) },
    [content]: { get: () => NOTHING, set: () => undefined },
  });
}

// sql.js keeps each file in one array, and has no API for any other storage. So this reaches into its file system,
// Emscripten's MEMFS, whose field names are minified. Every SQL test fails if a new sql.js lays it out otherwise.
import { isRecord } from '../../../base/json';
import { tryOr } from '../../../base/errors';
import type { PagedFile } from './paged-file';

type FileNode = Record<string, unknown>;

const NOTHING = new Uint8Array(0);
/** SQLite makes a disk I/O error of it. Nothing may be thrown through its own frames. */
const FAILED = -1;

const fieldOf = (node: FileNode, test: (value: unknown) => boolean) =>
  Object.keys(node).findLast((key) => test(node[key]))!;

/** Runs `create`, and catches the node of its file as MEMFS enters that in its folder, which is a plain object. */
function watchCreation(name: string, create: () => void, onNode: (node: FileNode) => void): void {
  Object.defineProperty(Object.prototype, name, {
    configurable: true,
    set(this: object, value: FileNode) {
      Object.defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true });
      onNode(value);
    },
  });
  try {
    create();
  } finally {
    Reflect.deleteProperty(Object.prototype, name);
  }
}

/** `create` makes a file of this name in sql.js from the bytes that it gets. From then on `file` is its content. */
export function mount(file: PagedFile, name: string, create: (bytes: Uint8Array) => void): void {
  const marker = new Uint8Array(7);
  const operations = {};
  let node!: FileNode;
  watchCreation(
    name,
    () => create(marker),
    (created) => {
      // Before it is opened, which takes this object. All files share the one that it has now.
      const field = fieldOf((node = created), (value) => isRecord(value) && typeof value.read === 'function');
      node[field] = Object.assign(operations, node[field]);
    },
  );
  const transfer =
    (method: 'read' | 'write') =>
    (_stream: unknown, heap: Int8Array, offset: number, length: number, position: number) =>
      tryOr(() => file[method](new Uint8Array(heap.buffer, offset, length), position), FAILED);
  Object.assign(operations, { read: transfer('read'), write: transfer('write') });
  // MEMFS itself sets the size and the content, to truncate the file.
  Object.defineProperties(node, {
    [fieldOf(node, (value) => value === marker.length)]: {
      get: () => file.size,
      set: (size: number) => file.resize(size),
    },
    [fieldOf(node, (value) => value instanceof Uint8Array)]: { get: () => NOTHING, set: () => undefined },
  });
}

import type { FileRules } from '../protocol/guest';
import { isInsideAny, outermost } from '../base/paths';
import { realPathOf, statOf } from '../base/real-path';
import type { Policy } from './policy';

/** A policy's paths, checked against the disk at the moment of a launch. */
export class SandboxSpec {
  readonly files: FileRules;
  readonly aliases: Record<string, string> = {};
  private readonly inodes: [string, number | undefined][];

  constructor(
    readonly policy: Policy,
    /** The program's private temporary folder. */
    readonly tmp: string,
    /** What the program itself is made of. */
    programFiles: readonly string[] = [],
  ) {
    const { read = [], write = [], hidden = [], ownRead = [], ownWrite = [] } = policy;
    // Following a link here would let whoever can replace a granted folder with one widen the grant.
    const real = (paths: readonly string[]) =>
      outermost(paths.filter((file) => realPathOf(file) === file && !isInsideAny(file, hidden)));
    const writable = real(write);
    const readable = real(read).filter((file) => !isInsideAny(file, writable));
    this.files = {
      read: readable,
      write: writable,
      hidden,
      ownRead: [...ownRead, ...programFiles],
      ownWrite: [...ownWrite, tmp],
    };

    const open = [...readable, ...writable];
    const others = [...read, ...write].filter((file) => !isInsideAny(file, open));
    for (const file of outermost(others)) {
      const target = realPathOf(file);
      if (target && isInsideAny(target, open)) this.aliases[file] = target;
    }
    this.inodes = [...open, ...others, ...ownWrite].map((file) => [file, statOf(file)?.ino]);
  }

  /**
   * False once a path was replaced, made or removed: a mount would go on showing the old file. The caller vouches for
   * `unchanged`, which has been the same file since before the launch.
   */
  isCurrent(unchanged?: string): boolean {
    return this.inodes.every(([file, inode]) => file === unchanged || statOf(file)?.ino === inode);
  }
}

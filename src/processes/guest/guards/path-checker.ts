import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { tryOr } from '../../../base/errors';
import { mayAccess, type Confinement } from '../../../protocol/guest';
import { isInside } from '../../../base/paths';

const MOST_LINKS = 40;
const NULL_DEVICE = path.resolve(os.devNull);

/** Decides exactly what a path argument leads to, and whether that is granted. Make it before `fs` is patched. */
export class PathChecker {
  private readonly realPath = fs.realpathSync.native;
  private readonly readLink = fs.readlinkSync;
  /** The working folder, each granted path, and each link to one. */
  private readonly knownPaths: string[];

  constructor(private readonly confinement: Confinement) {
    const { read, write, ownRead, ownWrite } = confinement.files;
    const aliases = Object.keys(confinement.aliases);
    this.knownPaths = [process.cwd(), ...read, ...write, ...ownRead, ...ownWrite, ...aliases];
  }

  /** Where `file` really is. With `follow` false, a link in the last path segment stands for itself. */
  resolve(file: string, follow: boolean): string {
    // Not path.resolve: that would drop `link/..` unread, where the kernel follows the link first.
    const absolute =
      path.sep === '\\'
        ? path.resolve(this.inGrantedCase(file))
        : file.startsWith('/')
          ? file
          : `${process.cwd()}/${file}`;
    if (absolute === NULL_DEVICE) return absolute;
    const name = path.basename(absolute);
    if (follow || name === '..' || name === '.' || absolute.endsWith('/')) return this.followLinks(absolute);
    const itself = path.join(this.followLinks(path.dirname(absolute)), name);
    return this.confinement.aliases[itself] ?? itself;
  }

  /** Windows ignores the case of letters, and Node's permission model does not. */
  inGrantedCase(file: string): string {
    if (path.sep !== '\\') return file;
    const absolute = path.resolve(file);
    const [granted = ''] = this.knownPaths
      .filter((known) => isInside(absolute, known))
      .sort((a, b) => b.length - a.length);
    return absolute.startsWith(granted) ? file : granted + absolute.slice(granted.length);
  }

  allows(access: 'read' | 'write', real: string): boolean {
    return mayAccess(this.confinement.files, access, real);
  }

  /** A folder above a granted path. That it exists is no secret, and common packages check. */
  isAncestor(real: string): boolean {
    return this.knownPaths.some((known) => isInside(known, real));
  }

  private followLinks(absolute: string): string {
    return tryOr(() => this.realPath(absolute), undefined) ?? this.walk(absolute);
  }

  /** Resolves a path that does not exist, or whose links lead somewhere that cannot be seen. */
  private walk(absolute: string): string {
    let current = path.parse(absolute).root;
    const remaining = absolute.slice(current.length).split(path.sep);
    for (let links = 0; remaining.length > 0;) {
      const next = path.join(current, remaining.shift()!);
      const target = links < MOST_LINKS ? this.linkTarget(next) : undefined;
      if (target === undefined) {
        current = next;
        continue;
      }
      links++;
      const { root } = path.parse(target);
      current = root || current;
      remaining.unshift(...target.slice(root.length).split(path.sep));
    }
    return current;
  }

  private linkTarget(file: string): string | undefined {
    if (Object.hasOwn(this.confinement.aliases, file)) return this.confinement.aliases[file];
    return this.allows('read', file) ? tryOr(() => this.readLink(file), undefined) : undefined;
  }
}

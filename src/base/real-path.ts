import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from './errors';
import { isInside } from './paths';

/** Undefined where the path leads nowhere, or cannot be read. */
export function statOf(file: string): fs.Stats | undefined {
  return tryOr(() => fs.statSync(file, { throwIfNoEntry: false }), undefined);
}

export const isFolder = (file: string): boolean => statOf(file)?.isDirectory() ?? false;

/** Undefined where the path leads nowhere. */
export function realPathOf(file: string): string | undefined {
  return tryOr(() => fs.realpathSync.native(file), undefined);
}

/**
 * A file's one identity. In the part of the path that exists, links are resolved and letters get the case that they
 * have on disk: Windows has `C:\Work` where the editor says `c:\work`. Plain `fs.realpathSync` keeps the given case.
 */
export function realPathToBe(file: string): string {
  const parent = path.dirname(file);
  return realPathOf(file) ?? (parent === file ? file : path.join(realPathToBe(parent), path.basename(file)));
}

/** A real path, spelled through the first of `folders` that leads to it. */
export function spelledThrough(folders: readonly string[], file: string): string {
  for (const folder of folders) {
    const real = realPathToBe(folder);
    if (isInside(file, real)) return path.join(folder, path.relative(real, file));
  }
  return file;
}

/** The path itself if it exists, else the nearest folder above it that does. */
export function nearestExisting(file: string): string {
  const parent = path.dirname(file);
  return fs.existsSync(file) || parent === file ? file : nearestExisting(parent);
}

import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from './errors';

/** Undefined where the path leads nowhere, or cannot be read. */
export function statOf(file: string): fs.Stats | undefined {
  return tryOr(() => fs.statSync(file, { throwIfNoEntry: false }), undefined);
}

export const isFolder = (file: string): boolean => statOf(file)?.isDirectory() ?? false;

/** Undefined where the path leads nowhere. */
export function realPathOf(file: string): string | undefined {
  return tryOr(() => fs.realpathSync.native(file), undefined);
}

/** Resolves links in the part of the path that exists. */
export function realPathToBe(file: string): string {
  const parent = path.dirname(file);
  return realPathOf(file) ?? (parent === file ? file : path.join(realPathToBe(parent), path.basename(file)));
}

/** The path itself if it exists, else the nearest folder above it that does. */
export function nearestExisting(file: string): string {
  const parent = path.dirname(file);
  return fs.existsSync(file) || parent === file ? file : nearestExisting(parent);
}

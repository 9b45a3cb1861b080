import validRange from 'semver/ranges/valid';

/** The range that a mistyped one most likely means. Undefined where that would be a guess. */
export function meantRange(typed: string): string | undefined {
  const meant = typed
    .normalize('NFKC')
    .trim()
    .replace(/^[@'"]+|[.,;'"]+$/g, '')
    .replace(/(?<=\d)(?:[.。]+|,)(?=[\dx*])/g, '.')
    .replace(/\s*(?:,|&&?)\s*/g, ' ')
    .replace(/\s*\|+\s*/g, ' || ')
    .replace(/([\^~=<>])\1+/g, '$1')
    .replace(/=([<>])/g, '$1=')
    .replace(/^([\d.]+)([\^~])$/, '$2$1')
    .replace(/^([\d.]+)\+$/, '>=$1')
    .replace(/^([\^~]?\d+\.\d+\.\d+)(?:\.\d+)+$/, '$1');
  return /\d/.test(meant) && validRange(meant) !== null ? meant : undefined;
}

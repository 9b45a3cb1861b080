export { durationText } from '../../../base/words';

const ZERO_WIDTH_SPACE = '\u200b';

/**
 * Notifications and prompts turn `[text](command:…)` into a link that runs a command, and pickers turn
 * `$(name)` into an icon. Whatever a script wrote goes through here, and stays text.
 */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

/** One line of at most `length` characters. */
export function abridged(text: string, length: number): string {
  const line = text
    .slice(0, length * 4)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

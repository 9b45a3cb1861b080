const SAMPLE_CHARACTERS = 20_000;
const WESTERN_PAIR = /^(?:[ß-ïñ-öø-ü]{2}|[À-ÏÑ-ÖØ-Ü][À-ÏÑ-ÖØ-Üß]|[ÄÅÇÉÖÜ][ãäçéöü])$/;

/** Runs of bytes beyond ASCII, as Latin-1 text, with whether an ASCII letter touches each. */
function* runsIn(bytes: Buffer): Generator<{ run: string; inWord: boolean }> {
  const text = bytes.toString('latin1');
  let seen = 0;
  for (const { 0: run, index } of text.matchAll(/[\x80-\xff]{1,1000}/g)) {
    yield { run, inWord: /[a-z]/i.test(text.charAt(index - 1) + text.charAt(index + run.length)) };
    if ((seen += run.length) > SAMPLE_CHARACTERS) return;
  }
}

/**
 * What text that is not UTF-8 looks like. Western letters beyond ASCII stand alone or in pairs, inside words. Chinese
 * comes in runs of pairs, and nearly all of it lies in GB2312, where both bytes are high.
 */
export function legacyScriptOf(bytes: Buffer): 'western' | 'chinese' | 'unknown' {
  const votes = { western: 0, chinese: 0, unknown: 0 };
  for (const { run, inWord } of runsIn(bytes)) {
    const commonBytes = (run.match(/[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]/g) ?? []).length * 2;
    const isPairs = /^(?:[\xa1-\xf7][\xa1-\xfe])+$/.test(run);
    if (run.length === 1 || (inWord && WESTERN_PAIR.test(run))) votes.western += run.length;
    else if (run.length === 2) votes[isPairs && (commonBytes || !inWord) ? 'chinese' : 'western'] += 2;
    else if (commonBytes * 2 >= run.length) votes.chinese += run.length;
    else if (run.length === 3 || /^[\x80-\xbf]+$/.test(run)) votes.western += 1;
    else votes.unknown += run.length;
  }
  if (votes.unknown > votes.western + votes.chinese) return 'unknown';
  return votes.chinese > votes.western ? 'chinese' : 'western';
}

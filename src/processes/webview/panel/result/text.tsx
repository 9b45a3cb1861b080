import type { VNode } from 'preact';
import { t } from '../host';

const LONGEST_TEXT = 100_000;

export function LongText({ text }: { text: string }): VNode {
  return (
    <>
      <pre class="scroll code" tabIndex={0}>
        {text.slice(0, LONGEST_TEXT) || '""'}
      </pre>
      {text.length > LONGEST_TEXT && <p class="note">{t('cutShort')}</p>}
    </>
  );
}

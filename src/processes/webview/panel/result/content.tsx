import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Content, ContentBlock } from '../../../../model/content';
import { Icon, ShowMore } from '../controls';
import { t } from '../host';
import { LongText } from './text';

const PAGE = 20;

function Media({ mimeType = '', data }: { mimeType?: string; data: string }): VNode {
  // The type is the script's text, and must not add to the URL.
  const [, type, kind] = /^((image|audio)\/[\w+.-]+)(?:;|$)/.exec(mimeType) ?? [];
  const url = `data:${type};base64,${data}`;
  if (kind === 'image') return <img src={url} alt={type} />;
  if (kind === 'audio') return <audio controls src={url} aria-label={type} />;
  return <p class="note">{t('binary', Math.floor((data.replace(/=?=$/, '').length * 3) / 4))}</p>;
}

function Block({ block }: { block: ContentBlock }): VNode {
  if (block.type === 'text') return <LongText text={block.text} />;
  if (block.type === 'resource_link') {
    return (
      <p>
        <Icon name="link" /> {block.name} <span class="note">{block.uri}</span>
      </p>
    );
  }
  if (block.type !== 'resource') return <Media mimeType={block.mimeType} data={block.data} />;
  const { uri, mimeType, text, blob = '' } = block.resource;
  return (
    <>
      <p>
        <Icon name="file" /> {uri} <span class="note">{typeof mimeType === 'string' && mimeType}</span>
      </p>
      {typeof text === 'string' ? <LongText text={text} /> : <Media mimeType={mimeType} data={blob} />}
    </>
  );
}

/** MCP content, block by block, as an agent gets it. No link is fetched. */
export function ContentView({ content: { blocks, rest } }: { content: Content }): VNode {
  const [limit, setLimit] = useState(PAGE);
  return (
    <>
      {blocks.slice(0, limit).map((block, index) => (
        <div key={index}>
          <Block block={block} />
        </div>
      ))}
      <ShowMore left={blocks.length - limit} onClick={() => setLimit(limit + PAGE)} />
      {Object.keys(rest).length > 0 && <LongText text={JSON.stringify(rest, null, 2)} />}
    </>
  );
}

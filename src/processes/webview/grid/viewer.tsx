import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ViewerRequest, ViewerState } from '../../../protocol/grid';
import type { HostLink, Port } from './host-link';
import { Button } from './icon';
import { Result } from './result';

/** A database file's editor: a choice of table, and that table's rows. */
export function Viewer({ port, link }: { port: Port; link: HostLink }): JSX.Element | null {
  const [state, setState] = useState<ViewerState>();
  const request = (viewer: ViewerRequest['viewer'], table?: string) => port.post({ viewer, table });
  useEffect(() => {
    port.listen((message) => 'tables' in message && setState(message as ViewerState));
    request('ready');
  }, []);
  if (!state) return null;

  const { tables, table, grid, message, strings } = state;
  return (
    <main class="tg-viewer">
      <div class="tg-toolbar">
        {tables.length > 0 && (
          <label>
            {strings.table}
            <select
              value={table ?? ''}
              onChange={({ currentTarget }) => request('load', currentTarget.value)}
            >
              {tables.map((name) => (
                <option value={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
        <Button icon="refresh" label={strings.refresh} onClick={() => request('load', table)} />
        <Button icon="notebook" label={strings.query} wide onClick={() => request('query', table)} />
      </div>
      {message && (
        <p class="tg-note" role="alert">
          {message}
        </p>
      )}
      {grid && <Result key={grid.id} data={grid} link={link} />}
    </main>
  );
}

import type { VNode } from 'preact';
import type { PanelState } from '../../../protocol/panel';
import { IconButton, Button, Fold, Icon } from './controls';
import { send, t } from './host';

export function Setup({ variables, grants }: Pick<PanelState, 'variables' | 'grants'>): VNode {
  return (
    <Fold
      title={t('setup')}
      count={variables.length + grants.length}
      open={variables.some(({ missing }) => missing)}
    >
      <ul class="setup">
        {variables.map(({ name, state, missing }) => (
          <li key={name} class="row">
            <Icon name={missing ? 'warning' : 'symbol-variable'} />
            <span class="code">{name}</span>
            <span class="note grow">{state}</span>
            <IconButton icon="edit" label={t('change', name)} onClick={() => send('setVariable', { name })} />
          </li>
        ))}
        {grants.map((grant) => (
          <li key={grant} class="row">
            <Icon name="unlock" />
            <span class="grow">{grant}</span>
          </li>
        ))}
        {grants.length === 0 && <li class="note">{t('noGrants')}</li>}
      </ul>
      <div class="row">
        <Button label={t('variables')} onClick={() => send('setVariable', {})} />
        <Button label={t('permissions')} onClick={() => send('managePermissions')} />
      </div>
    </Fold>
  );
}

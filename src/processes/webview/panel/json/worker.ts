// A schema's patterns run here and nowhere else in the editor, so a slow one can be ended.
import { Peer } from '../../../../protocol/rpc';
import { check, complete } from './language';

const page = new Peer((message) => self.postMessage(message), { check, complete, ready: () => undefined });
self.onmessage = ({ data }) => page.receive(data);

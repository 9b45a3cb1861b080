import { describeSessions } from '../sessions/promises';
import { NODE_IP, pods, startGateway } from './support';

describeSessions('through a gateway', () => startGateway(), {
  host: NODE_IP,
  sessions: async () => (await pods()).map(({ metadata }) => metadata.name),
  killSandbox: "kill -9 $(grep -l 'guest-sessio[n]' /proc/[0-9]*/cmdline | cut -d/ -f3)",
  // That is a NetworkPolicy's job, and nothing in this cluster enforces one.
  refusesOtherHosts: false,
});

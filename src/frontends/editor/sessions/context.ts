import type { Services } from '../services/services';
import type { SessionsModel } from './model';
import type { SessionPanels } from './panels';
import type { Results } from './results';

/** What each command of this feature is given. */
export interface Context {
  services: Services;
  model: SessionsModel;
  results: Results;
  panels: SessionPanels;
}

import type { Services } from '../services/services';

export function activate(_services: Services): void {}

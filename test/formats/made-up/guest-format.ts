import type { GuestFormat } from '../../../src/processes/guest/formats/adapter';

type Recipes = Record<string, { cook(input: unknown): unknown }>;

export const recipes: GuestFormat = ({ exports }, request) => ({
  describe: async () => ({}),
  prepare: () => {},
  argumentsFor: (params) => [params],
  apply: ([input]) => (exports as Recipes)[request.export!]!.cook(input),
});

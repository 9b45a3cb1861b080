import type { GuestFormat } from './adapter';
import { eidos } from './eidos';
import { exported } from './exported';
import { promptx } from './promptx';

/** By name, one for each row of the host's table in formats/, except `server`, which has a guest of its own. */
export const GUEST_FORMATS: Record<string, GuestFormat> = { promptx, eidos, exported };

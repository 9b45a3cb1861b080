import type { GuestFormat } from './adapter';
import { eidos } from './eidos';
import { exported } from './exported';
import { promptx } from './promptx';

/** By name, one for each row of the host's table in formats/. */
export const GUEST_FORMATS: Record<string, GuestFormat> = { promptx, eidos, exported };

import type { Masker } from '../../model/masker';
import type { Observer, Outcome } from '../../model/outcome';
import type { Store } from '../../store/store';
import type { Case } from '../case';
import { readRecording, saveRecordings, type CaseRecording } from './file';
import { Player, Recorder } from './recorder';
import { Redactor } from './redactor';

export type NetworkUse = 'record' | 'live';

type CaseTraffic = Recorder | Player | undefined;

/** Why a case fails whatever its script answered, with the next step. */
export function faultOf(traffic: CaseTraffic): string | undefined {
  if (!traffic?.fault) return undefined;
  return traffic instanceof Player
    ? `${traffic.fault}\nIf that is intended, run \`toolcrib test --record\`. List what changes from run to run in "ignoreInRequests".`
    : `${traffic.fault}\nThat cannot be recorded. Have the case ask for less, or run it with --live.`;
}

/** Says what a recording lacks, as the case passes all the same. */
export function warnOfServers(traffic: CaseTraffic, subject: string, { onLog }: Observer): void {
  for (const server of traffic instanceof Recorder ? traffic.servers : []) {
    const message = `${subject} uses the MCP server ${server}, whose requests cannot be recorded. Wherever it runs, that server needs its own network, grants and keys.`;
    onLog?.({ level: 'warn', message });
  }
}

/** A request that the sandbox refused tells nothing about the API. */
export function isWhole(traffic: CaseTraffic, { denied = [] }: Outcome): traffic is Recorder {
  return (
    traffic instanceof Recorder && !traffic.fault && !denied.some(({ permission }) => permission === 'net')
  );
}

/** The recordings of one run of a case file: those that it replays, or those that it makes. */
export class Recordings {
  private readonly stored: CaseRecording[] | undefined;
  private readonly redactor: Redactor;
  /** Undefined for a case that passes only with the sandbox's own refusal. */
  private readonly fresh = new Map<string, Recorder | undefined>();

  constructor(
    private readonly caseFile: string,
    private readonly use: NetworkUse | undefined,
    masker: Masker,
  ) {
    this.stored = use === 'live' ? undefined : readRecording(caseFile);
    this.redactor = new Redactor(masker);
  }

  /** Undefined: the case uses the network as any call does. */
  trafficFor(item: Case): CaseTraffic {
    if (this.use === 'record') return new Recorder(this.redactor);
    const recording = this.storedFor(item.name);
    return this.stored && !recording?.live ? new Player(this.redactor, item, recording) : undefined;
  }

  /** Keeps what a case recorded, unless a failure would replace a recording. Gives a note for the case's message. */
  offer(name: string, traffic: CaseTraffic, outcome: Outcome, passes: boolean): string {
    if (!(traffic instanceof Recorder)) return '';
    const whole = isWhole(traffic, outcome) ? traffic : undefined;
    const hasOld = !!this.storedFor(name)?.exchanges;
    if (passes || (whole && outcome.ok && !whole.hasUnanswered && !hasOld)) this.fresh.set(name, whole);
    else if (hasOld) return '\nIts recording was left as it is. To accept a new result, add --update.';
    return '';
  }

  async save(store: Store, cases: readonly Case[]): Promise<void> {
    if (this.fresh.size === 0) return;
    const fresh = [...this.fresh].map(([name, recorder]) => ({
      name,
      ...(recorder?.recording() ?? { live: true }),
    }));
    await saveRecordings(
      store,
      this.caseFile,
      cases.map(({ name }) => name),
      fresh,
    );
  }

  private storedFor(name: string): CaseRecording | undefined {
    return this.stored?.find((item) => item.name === name);
  }
}

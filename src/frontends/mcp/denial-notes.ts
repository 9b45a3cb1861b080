import { AGENT_DENIALS, agentDenialsFile, type AgentDenial } from '../../store/agent-denials';
import { messageOf } from '../../base/errors';
import type { Denial } from '../../model/outcome';
import { JsonFile } from '../../store/json-file';

const MOST_KEPT = 20;
const REPEAT_MS = 10_000;

/** Records denials in TOOLCRIB_HOME, so that an editor can offer to allow them, whoever started the server. */
export class DenialNotes {
  private readonly file: JsonFile<AgentDenial[]>;
  private readonly last = new Map<string, { text: string; at: number }>();

  constructor(
    home: string,
    private readonly onWarning: (message: string) => void,
  ) {
    this.file = new JsonFile(agentDenialsFile(home), AGENT_DENIALS, onWarning);
  }

  /** Never rejects. */
  async leave(scriptFile: string, denied: Denial[], ok: boolean): Promise<void> {
    const [text, at, last] = [JSON.stringify([denied, ok]), Date.now(), this.last.get(scriptFile)];
    if (last?.text === text && at - last.at < REPEAT_MS) return;
    this.last.set(scriptFile, { text, at });
    const others = (notes: AgentDenial[]) => notes.filter((note) => note.scriptFile !== scriptFile);
    await this.file
      .update((notes) => [...others(notes), { scriptFile, denied, ok, at }].slice(-MOST_KEPT))
      .catch((thrown) => this.onWarning(messageOf(thrown)));
  }
}

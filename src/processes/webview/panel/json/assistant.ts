import { Peer } from '../../../../protocol/rpc';
import type { Answers, Question } from './language';

const TIMEOUT_MS = 2000;

type WorkerApi = Record<keyof Answers | 'ready', (question: Partial<Question>) => unknown>;

/** Validates and completes in a worker, one question at a time. A worker that takes too long is ended. */
export class Assistant {
  private source: Promise<string> | undefined;
  private worker: Promise<{ worker: Worker; peer: Peer<WorkerApi> }> | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly slowSchemas = new Set<string>();

  constructor(private readonly workerUrl: string) {}

  /** Never rejects: a run validates in any case, so no answer is an empty one. */
  ask<What extends keyof Answers>(what: What, question: Question): Promise<Answers[What]> {
    const answer = this.queue
      .then(async () => (await this.attempt(what, question)) ?? (await this.attempt(what, question)) ?? [])
      .catch((thrown) => (console.error(thrown), []));
    this.queue = answer;
    return answer as Promise<Answers[What]>;
  }

  private async attempt(what: keyof Answers, question: Question): Promise<unknown> {
    const { worker, peer } = await (this.worker ??= this.start());
    const timer = setTimeout(() => {
      worker.terminate();
      this.worker = undefined;
      this.slowSchemas.add(question.schemaText);
      peer.close(new Error('The worker took too long.'));
    }, TIMEOUT_MS);
    const withoutPatterns = this.slowSchemas.has(question.schemaText);
    const answer = await peer.call(what, { ...question, withoutPatterns }).catch(() => undefined);
    clearTimeout(timer);
    return answer;
  }

  private async start(): Promise<{ worker: Worker; peer: Peer<WorkerApi> }> {
    this.source ??= fetch(this.workerUrl).then(async (response) =>
      URL.createObjectURL(await response.blob()),
    );
    const worker = new Worker(await this.source);
    const peer = new Peer<WorkerApi>((message) => worker.postMessage(message));
    worker.onmessage = ({ data }) => peer.receive(data);
    worker.onerror = ({ message }) => peer.close(new Error(message));
    // Loading does not count against the first question's time.
    await peer.call('ready', {});
    return { worker, peer };
  }
}

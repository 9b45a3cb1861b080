import type { Answers, Question } from './language';

const PATIENCE_MS = 2000;

/** Validates and completes in a worker, one question at a time. A worker that takes too long is ended. */
export class Assistant {
  private source: Promise<string> | undefined;
  private worker: Promise<Worker> | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private readonly slowSchemas = new Set<string>();

  constructor(private readonly workerUrl: string) {}

  /** Never rejects: a run validates in any case, so no answer is an empty one. */
  ask<What extends keyof Answers>(what: What, question: Question): Promise<Answers[What]> {
    const answer = this.turn
      .then(async () => (await this.attempt(what, question)) ?? (await this.attempt(what, question)) ?? [])
      .catch((thrown) => (console.error(thrown), []));
    this.turn = answer;
    return answer as Promise<Answers[What]>;
  }

  private async attempt(what: keyof Answers, question: Question): Promise<unknown> {
    const worker = await (this.worker ??= this.start());
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        worker.terminate();
        this.worker = undefined;
        this.slowSchemas.add(question.schemaText);
        resolve(undefined);
      }, PATIENCE_MS);
      worker.onmessage = ({ data }) => {
        clearTimeout(timer);
        resolve(data);
      };
      const withoutPatterns = this.slowSchemas.has(question.schemaText);
      worker.postMessage({ what, question: { ...question, withoutPatterns } });
    });
  }

  private async start(): Promise<Worker> {
    this.source ??= fetch(this.workerUrl).then(async (response) =>
      URL.createObjectURL(await response.blob()),
    );
    const worker = new Worker(await this.source);
    await new Promise((resolve, reject) => Object.assign(worker, { onmessage: resolve, onerror: reject }));
    return worker;
  }
}

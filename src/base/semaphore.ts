import { cancelled } from './errors';

interface Queue {
  active: number;
  waiting: Set<() => void>;
}

/** Lets `permits` holders of each key work at once. The others wait, in order. */
export class Semaphore {
  private readonly queues = new Map<string, Queue>();

  constructor(private readonly permits: number) {}

  async run<T>(key: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    if (signal?.aborted) throw cancelled();
    const queue = this.queues.get(key) ?? { active: 0, waiting: new Set() };
    this.queues.set(key, queue);
    if (queue.active < this.permits) queue.active++;
    else await waitIn(queue, signal);
    try {
      return await work();
    } finally {
      const [next] = queue.waiting;
      if (next) next();
      else if (--queue.active === 0) this.queues.delete(key);
    }
  }
}

function waitIn({ waiting }: Queue, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const leave = () => {
      waiting.delete(begin);
      reject(cancelled());
    };
    const begin = () => {
      waiting.delete(begin);
      signal?.removeEventListener('abort', leave);
      resolve();
    };
    waiting.add(begin);
    signal?.addEventListener('abort', leave);
  });
}

/** Makes something at its first use, once. A failure is not kept: the next use tries again. */
export class Lazy<T> {
  /** Undefined until it is made. */
  value: T | undefined;
  private making: Promise<T> | undefined;

  constructor(private readonly make: () => Promise<T>) {}

  get(): Promise<T> {
    return (this.making ??= this.make().then(
      (value) => (this.value = value),
      (error: unknown) => {
        this.making = undefined;
        throw error;
      },
    ));
  }

  /** What was made or is being made, if anything. Starts nothing and never rejects. */
  async ifStarted(): Promise<T | undefined> {
    return this.making?.catch(() => undefined);
  }
}

import { ApiException, CoreV1Api, KubeConfig, Observable } from '@kubernetes/client-node';
import type { ConfigurationOptions, RequestContext, V1Pod, V1Secret } from '@kubernetes/client-node';
import { messageOf, ToolcribError, tryOr } from '../../../base/errors';
import { fieldsOf } from '../../../base/json';

const WAIT_MS = 10_000;
const [NOT_FOUND, CONFLICT] = [404, 409];
/** The client's guess where it finds no configuration. */
const GUESSED_SERVER = 'http://localhost:8080';

/** The API server refused a request or, without a `status`, did not answer it. */
export class ClusterError extends ToolcribError {
  constructor(
    message: string,
    hint: string,
    readonly status?: number,
  ) {
    super('SANDBOX_UNAVAILABLE', message, { hint });
  }

  get isOutage(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

function refusalOf({ code, body }: ApiException<unknown>): ClusterError {
  const { message = body } = fieldsOf(tryOr((): unknown => JSON.parse(String(body)), body));
  const said = String(message).trim();
  const lacksRights = code === 401 || (code === 403 && said.includes(' cannot '));
  const hint = lacksRights
    ? 'Give the gateway the Role in deploy/gateway.yaml.'
    : 'Check the namespace, its quota and the Pod template.';
  return new ClusterError(`Kubernetes refused: ${said.replace(/\.?$/, '.')}`, hint, code);
}

function loadConfig(): KubeConfig {
  const config = new KubeConfig();
  let cause = 'none is configured';
  try {
    config.loadFromDefault();
    if ((config.getCurrentCluster()?.server ?? GUESSED_SERVER) !== GUESSED_SERVER) return config;
  } catch (error) {
    // Further lines would quote the file, which holds credentials.
    cause = messageOf(error).split('\n')[0]!;
  }
  throw new ClusterError(`Cannot find a cluster: ${cause}.`, 'Run the gateway in a Pod, or set KUBECONFIG.');
}

/** The Pods and Secrets of one namespace. A write gives undefined where another writer came first. */
export class Cluster {
  private readonly api = loadConfig().makeApiClient(CoreV1Api);

  constructor(
    readonly namespace: string,
    private readonly closing: AbortSignal,
  ) {}

  readPod(name: string, waitMs?: number): Promise<V1Pod | undefined> {
    return this.send((how) => this.api.readNamespacedPod(this.named(name), how), [NOT_FOUND], { waitMs });
  }

  createPod(body: V1Pod, dryRun?: 'All'): Promise<V1Pod | undefined> {
    const request = { namespace: this.namespace, body, dryRun, fieldValidation: 'Strict' };
    // Sent as written: the client would drop a field that it doesn't know, such as a misspelt runtimeClassName.
    return this.send((how) => this.api.createNamespacedPod(request, how), [CONFLICT], { verbatim: body });
  }

  /** With `uid`, never a later Pod of the same name. */
  async deletePod(name: string, uid?: string, gracePeriodSeconds?: number): Promise<void> {
    const request = { ...this.named(name), body: { preconditions: { uid }, gracePeriodSeconds } };
    await this.send((how) => this.api.deleteNamespacedPod(request, how), [NOT_FOUND, CONFLICT]);
  }

  readSecret(name: string, waitMs?: number): Promise<V1Secret | undefined> {
    return this.send((how) => this.api.readNamespacedSecret(this.named(name), how), [NOT_FOUND], { waitMs });
  }

  async listSecrets(labelSelector: string, limit?: number): Promise<V1Secret[]> {
    const request = { namespace: this.namespace, labelSelector, limit };
    return (await this.send((how) => this.api.listNamespacedSecret(request, how), []))!.items;
  }

  createSecret(body: V1Secret): Promise<V1Secret | undefined> {
    const request = { namespace: this.namespace, body };
    return this.send((how) => this.api.createNamespacedSecret(request, how), [CONFLICT]);
  }

  replaceSecret(body: V1Secret): Promise<V1Secret | undefined> {
    const request = { ...this.named(body.metadata!.name!), body };
    return this.send((how) => this.api.replaceNamespacedSecret(request, how), [NOT_FOUND, CONFLICT]);
  }

  deleteSecret(name: string, resourceVersion: string): Promise<object | undefined> {
    const request = { ...this.named(name), body: { preconditions: { resourceVersion } } };
    return this.send((how) => this.api.deleteNamespacedSecret(request, how), [NOT_FOUND, CONFLICT]);
  }

  private named(name: string): { name: string; namespace: string } {
    return { name, namespace: this.namespace };
  }

  /** Gives undefined for an `expected` status. */
  private async send<T>(
    request: (how: ConfigurationOptions) => Promise<T>,
    expected: number[],
    { waitMs = WAIT_MS, verbatim }: { waitMs?: number; verbatim?: object } = {},
  ): Promise<T | undefined> {
    this.closing.throwIfAborted();
    const signal = AbortSignal.timeout(waitMs);
    const unchanged = <V>(value: V) => new Observable(Promise.resolve(value));
    const pre = (context: RequestContext) => {
      context.setSignal(signal);
      if (verbatim) context.setBody(JSON.stringify(verbatim));
      return unchanged(context);
    };
    try {
      return await request({ middleware: [{ pre, post: unchanged }] });
    } catch (error) {
      if (error instanceof ApiException) {
        if (expected.includes(error.code)) return undefined;
        throw refusalOf(error);
      }
      const cause = signal.aborted ? `no answer came within ${waitMs / 1000} s` : messageOf(error);
      throw new ClusterError(`Cannot reach Kubernetes's API server: ${cause}.`, 'Try again when it is back.');
    }
  }
}

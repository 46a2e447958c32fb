// Compute's SDK on our transport. The SDK is large, so this module is loaded by `import()` alone.
import { ComputeManagementClient } from '@azure/arm-compute';
import {
  proxyPolicyName,
  type PipelineRequest,
  type PipelineResponse,
} from '@azure/core-rest-pipeline';
import type { AccessToken } from '@azure/identity';
import { fetchOk, notAsked, notJson, singleAttempt } from './http.ts';

export interface ComputeRequest {
  abortSignal: AbortSignal;
  /** For a later page of a list. It has its own query, and is followed as it was given. */
  link: string | undefined;
  /** Stands in for the query's `api-version`, which the SDK has no option for. */
  parameters: string;
}

/** A request that the SDK has been asked to make, and then its reply. */
interface Exchange extends ComputeRequest {
  reply?: Promise<PipelineResponse>;
}

/** The SDK's client for one subscription, in one session. */
export class ComputeClient {
  readonly #sdk: ComputeManagementClient;
  readonly #unsent = new Set<Exchange>();

  constructor(endpoint: string, token: AccessToken, subscriptionId: string) {
    const credential = { getToken: () => Promise.resolve(token) };
    const httpClient = { sendRequest: (request: PipelineRequest) => this.#send(request) };
    const options = { ...singleAttempt, endpoint, httpClient };
    this.#sdk = new ComputeManagementClient(credential, subscriptionId, options);
    // `fetchOk` chooses the proxy.
    this.#sdk.pipeline.removePolicy({ name: proxyPolicyName });
  }

  /** Runs an `operation` that makes one request. */
  async run<Result>(
    request: ComputeRequest,
    operation: (sdk: ComputeManagementClient) => Promise<Result>,
  ): Promise<{ result: Result; headers: PipelineResponse['headers'] | undefined }> {
    const exchange: Exchange = { ...request };
    this.#unsent.add(exchange);
    try {
      const result = await operation(this.#sdk);
      return { result, headers: (await exchange.reply)?.headers };
    } catch (error) {
      // The transport's own error, if it had one. The SDK's may quote the body.
      if (!(await exchange.reply)) throw error;
      const isUnparsed = (error as { code?: unknown }).code === 'PARSE_ERROR';
      throw isUnparsed ? notJson('Resource Manager') : notAsked();
    } finally {
      this.#unsent.delete(exchange);
    }
  }

  #send(request: PipelineRequest): Promise<PipelineResponse> {
    for (const exchange of this.#unsent) {
      const { abortSignal, link, parameters } = exchange;
      // The SDK drops the signal when it follows a link.
      if (link ? !request.url.startsWith(link) : request.abortSignal !== abortSignal) continue;
      this.#unsent.delete(exchange);
      const url = link ?? request.url.replace(/(?<=[?&])api-version=[^&]*/, () => parameters);
      return (exchange.reply = fetchOk('Resource Manager', { ...request, url }, abortSignal));
    }
    return Promise.reject(new Error("Compute's SDK made a request that was not asked for"));
  }
}

// One request by Compute's SDK. The SDK is large, so this module is loaded by `import()` alone.
import { ComputeManagementClient } from '@azure/arm-compute';
import { proxyPolicyName, type HttpClient } from '@azure/core-rest-pipeline';
import type { AccessToken } from '@azure/identity';
import { exchange, singleAttempt } from './http.ts';

interface Pager {
  byPage(settings: { continuationToken?: string }): AsyncIterator<unknown>;
}

export type ComputeOperation = (
  client: ComputeManagementClient,
  group: string,
) => Promise<unknown> | Pager;

interface ComputeRequest {
  endpoint: string;
  token: AccessToken;
  subscriptionId: string;
  group: string;
  operation: ComputeOperation;
  /** Stands in for the query's `api-version`, which the SDK has no option for. */
  parameters: string;
  /** For a later page of a list. It has its own query, and is followed as it was given. */
  link: string | undefined;
}

/**
 * Gives the reply's raw body. A client holds no connection, so each request gets its own: that binds
 * it to the call's signal, which the SDK drops when it pages.
 */
export async function sendToCompute(
  { endpoint, token, subscriptionId, group, operation, parameters, link }: ComputeRequest,
  signal: AbortSignal,
): Promise<object> {
  let body: object = {};
  const httpClient: HttpClient = {
    async sendRequest(request) {
      const url = link ?? request.url.replace(/(?<=[?&])api-version=[^&]*/, () => parameters);
      const reply = await exchange('Resource Manager', { ...request, url }, signal);
      body = reply.body;
      // The SDK's deserialiser is slow, and its errors quote the body, so it gets an empty one.
      return { ...reply.response, bodyAsText: '{"value":[]}' };
    },
  };
  const credential = { getToken: () => Promise.resolve(token) };
  const options = { ...singleAttempt, endpoint, httpClient };
  const client = new ComputeManagementClient(credential, subscriptionId, options);
  // `exchange` chooses the proxy.
  client.pipeline.removePolicy({ name: proxyPolicyName });

  const started = operation(client, group);
  await ('byPage' in started ? started.byPage({ continuationToken: link }).next() : started);
  return body;
}

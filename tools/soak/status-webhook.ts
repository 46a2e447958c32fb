import { loopbackCertificate, serveHttps } from '@bellwether/testkit';
import type { Adapter } from '@bellwether/testkit/contract';
import * as z from 'zod';
import type { Yard } from './machines.ts';

export const RETRY_AFTER_MS = 3000;

/** The API server passes these on, and makes a `Retry-After` header of the second. */
const refusals = {
  forbidden: { code: 403, message: 'not by this policy' },
  tooManyRequests: {
    code: 429,
    message: 'too many requests',
    details: { retryAfterSeconds: RETRY_AFTER_MS / 1000 },
  },
};

const reviewSchema = z.object({
  request: z.object({
    uid: z.string(),
    namespace: z.string(),
    name: z.string(),
    options: z.object({ fieldManager: z.string().default('') }),
  }),
});

export interface WriteAttempt {
  namespace: string;
  name: string;
  at: number;
}

/** An admission webhook, which sees each of the controllers' writes of a status and can refuse it. */
export class StatusWebhook {
  onAttempt: ((attempt: WriteAttempt) => void) | undefined;
  readonly #refusing = new Set<{ namespace: string; as: keyof typeof refusals }>();

  static async start({ plane, onCleanup }: Yard, adapters: Adapter[]): Promise<StatusWebhook> {
    const webhook = new StatusWebhook();
    const apiVersion = 'admission.k8s.io/v1';
    const certificate = await loopbackCertificate();
    const server = await serveHttps(certificate, ({ body, response }) => {
      const verdict = webhook.#review(reviewSchema.parse(JSON.parse(body)));
      response.setHeader('Content-Type', 'application/json');
      response.end(JSON.stringify({ apiVersion, kind: 'AdmissionReview', response: verdict }));
    });
    onCleanup(server.close);
    const apiGroups = adapters.map((adapter) => adapter.apiVersion.split('/')[0]);
    await plane.create('/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations', {
      metadata: { name: 'soak' },
      webhooks: [
        {
          name: 'soak.example.com',
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          clientConfig: { url: server.url, caBundle: btoa(certificate.ca) },
          rules: [
            { apiGroups, apiVersions: ['*'], operations: ['UPDATE'], resources: ['*/status'] },
          ],
        },
      ],
    });
    return webhook;
  }

  /** Gives the function that ends it. */
  refuse(namespace: string, as: keyof typeof refusals): () => void {
    const refusal = { namespace, as };
    this.#refusing.add(refusal);
    return () => void this.#refusing.delete(refusal);
  }

  #review({ request: { uid, namespace, name, options } }: z.infer<typeof reviewSchema>) {
    if (!options.fieldManager.startsWith('bellwether')) return { uid, allowed: true };
    this.onAttempt?.({ namespace, name, at: performance.now() });
    const refusal = [...this.#refusing].find((one) => one.namespace === namespace);
    return { uid, allowed: !refusal, status: refusal && refusals[refusal.as] };
  }
}

import { loopbackCertificate, serveHttps } from '@bellwether/testkit';
import type { Yard } from './machines.ts';

const configurations = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';

export interface Obstacle {
  operation: 'CREATE' | 'UPDATE';
  resource: string;
  /** In CEL: the requests that it stands in the way of. */
  when: string;
  timeoutSeconds: number;
}

/** An admission webhook that never answers. What it gives puts it in the way, until that is cleared. */
export async function startHangingWebhook({ plane, patience, onCleanup }: Yard) {
  const certificate = await loopbackCertificate();
  const server = await serveHttps(certificate, () => undefined);
  onCleanup(server.close);
  return async ({ operation, resource, when, timeoutSeconds }: Obstacle) => {
    const webhook = {
      name: 'hangs.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      timeoutSeconds,
      clientConfig: { url: server.url, caBundle: btoa(certificate.ca) },
      rules: [
        { apiGroups: [''], apiVersions: ['*'], operations: [operation], resources: [resource] },
      ],
      matchConditions: [{ name: 'when', expression: when }],
    };
    const body = { metadata: { generateName: 'hangs-' }, webhooks: [webhook] };
    const { metadata } = await plane.create(configurations, body);
    return () => patience.write(() => plane.delete(`${configurations}/${metadata.name}`));
  };
}

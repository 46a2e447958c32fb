// Real admission policies and webhooks, each confined to one user so that tests can share a server.
import { loopbackCertificate, serveHttps, waitFor } from '@bellwether/testkit';

const apiVersion = 'admissionregistration.k8s.io/v1';
const onlyFor = ({ user }) => [
  { name: 'user', expression: `request.userInfo.username == '${user}'` },
];
const rule = (operation, resources) => ({
  apiGroups: [''],
  apiVersions: ['v1'],
  operations: [operation],
  resources,
});
const probeAnnotation = { metadata: { annotations: { 'example.com/probe': 'true' } } };

/** Holds the agent's writes to its Node to these CEL expressions. Gives the function that ends that. */
export async function enforcePolicy(node, expressions) {
  const { plane, name } = node;
  await plane.apply([
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: {
        matchConstraints: { resourceRules: [rule('UPDATE', ['nodes', 'nodes/status'])] },
        matchConditions: onlyFor(node),
        validations: ['!request.dryRun', ...expressions].map((expression) => ({ expression })),
      },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ]);
  const client = await plane.clientFor(node.identity);
  const isRefused = () =>
    client.patch(`${node.path}/status?dryRun=All`, probeAnnotation).then(
      () => false,
      (error) => error.status === 422,
    );
  await waitFor('the policy to be in force', isRefused);
  return () => plane.delete(`/apis/${apiVersion}/validatingadmissionpolicybindings/${name}`);
}

/** `review` gives a JSON patch, or nothing to leave the request unanswered. */
async function serveWebhook(node, context, { rule, review, probe }) {
  const certificate = await loopbackCertificate();
  let isInForce = false;
  const server = await serveHttps(certificate, ({ body, response }) => {
    const { request } = JSON.parse(body);
    isInForce = true;
    const patch = request.dryRun ? [] : review(request);
    if (!patch) return;
    const mutation = { patchType: 'JSONPatch', patch: btoa(JSON.stringify(patch)) };
    const verdict = { uid: request.uid, allowed: true, ...(patch.length > 0 && mutation) };
    response.setHeader('Content-Type', 'application/json');
    response.end(
      JSON.stringify({
        apiVersion: 'admission.k8s.io/v1',
        kind: 'AdmissionReview',
        response: verdict,
      }),
    );
  });
  context.onTestFinished(server.close);
  await node.plane.apply({
    apiVersion,
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: node.name },
    webhooks: [
      {
        name: 'test.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds: 30,
        clientConfig: { url: server.url, caBundle: btoa(certificate.ca) },
        rules: [rule],
        matchConditions: onlyFor(node),
      },
    ],
  });
  const client = await node.plane.clientFor(node.identity);
  await waitFor('the webhook to be in force', () => probe(client).then(() => isInForce));
}

/** Takes the annotations that match out of each of the agent's writes to its Node. */
export const stripAnnotations = (node, context, pattern) =>
  serveWebhook(node, context, {
    rule: rule('UPDATE', ['nodes', 'nodes/status']),
    review: ({ object }) =>
      Object.keys(object.metadata.annotations ?? {})
        .filter((key) => pattern.test(key))
        .map((key) => ({ op: 'remove', path: `/metadata/annotations/${key.replace('/', '~1')}` })),
    probe: (client) => client.patch(`${node.path}?dryRun=All`, probeAnnotation),
  });

/** Leaves the evictions of these pods unanswered. */
export const hangEvictions = (node, context, names) =>
  serveWebhook(node, context, {
    rule: rule('CREATE', ['pods/eviction']),
    review: ({ name }) => (names.includes(name) ? undefined : []),
    probe: (client) =>
      client.create(`/api/v1/namespaces/${node.namespace}/pods/${names[0]}/eviction?dryRun=All`, {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { name: names[0] },
      }),
  });

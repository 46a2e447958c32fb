import * as z from 'zod';
import { switchFlag, type Flags } from './flags.ts';

export const namespaceName = z
  .string()
  .regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, "must be a namespace's name");

const listenAddress = z
  .string()
  .regex(/^(\[[0-9a-f:.]+\]|[^:\s]*):\d+$/i, 'must be HOST:PORT, such as 127.0.0.1:8080 or :8080')
  .transform((text) => {
    const colon = text.lastIndexOf(':');
    const host = text.slice(0, colon).replace(/^\[|\]$/g, '');
    return { host: host === '' ? undefined : host, port: Number(text.slice(colon + 1)) };
  })
  .refine(({ port }) => port <= 65_535, 'must have a port of at most 65535');

export const kubeconfigFlags = {
  kubeconfig: {
    help: 'the kubeconfig to use; else $KUBECONFIG, the service account or ~/.kube/config',
    value: 'file',
    schema: z.string().min(1, 'must name a file').optional(),
  },
} satisfies Flags;

export const clusterFlags = {
  ...kubeconfigFlags,
  context: {
    help: "the kubeconfig's context to use; else its current one",
    value: 'name',
    schema: z.string().min(1, 'must name a context').optional(),
  },
} satisfies Flags;

/** What every long-running command takes. */
export const serviceFlags = {
  ...clusterFlags,
  listen: {
    help: 'serve /healthz, /readyz and /metrics here',
    value: 'host:port',
    chartValue: 'port',
    schema: listenAddress.optional(),
  },
} satisfies Flags;

export const leaderFlags = {
  leaderElect: switchFlag('work only while holding a Lease, so that replicas can stand by'),
  leaderElectNamespace: {
    help: "where the Lease is; else the pod's or the kubeconfig's namespace",
    value: 'namespace',
    schema: namespaceName.optional(),
  },
} satisfies Flags;

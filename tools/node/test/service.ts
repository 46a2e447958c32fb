// A web server of one replica, and a client that finds it by EndpointSlices, as an ingress does.
import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { judgeEndpoints, serviceManifests } from '@bellwether/testkit';
import { BUSYBOX } from '../images.ts';
import { SERVICE_PORT } from '../machine.ts';
import { NODE, SPARE_TAINT } from './cluster.ts';

const PAUSE_MS = 100;
const TIMEOUT_MS = 30_000;

// After SIGTERM it serves a little longer, as any server must while its endpoint is withdrawn.
const SCRIPT = `
trap '/bin/busybox sleep 3; exit 0' TERM
/bin/busybox mkdir /www && echo -n ok > /www/index.html
/bin/busybox httpd -f -p ${SERVICE_PORT} -h /www & wait`;

export async function startService({ plane, machines }, { onTestFinished }) {
  const namespace = await plane.createNamespace();
  const judge = await judgeEndpoints(plane, namespace);
  onTestFinished(judge.stop);
  const container = {
    name: 'web',
    image: BUSYBOX,
    command: ['/bin/busybox', 'sh', '-c', SCRIPT],
    readinessProbe: { httpGet: { port: SERVICE_PORT }, periodSeconds: 2, timeoutSeconds: 30 },
  };
  const matchFields = [{ key: 'metadata.name', operator: 'In', values: [NODE] }];
  const preferred = [{ weight: 100, preference: { matchFields } }];
  const pod = {
    containers: [container],
    hostNetwork: true,
    tolerations: [SPARE_TAINT],
    affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } },
  };
  await plane.apply(serviceManifests({ namespace, name: 'web', pod }));

  /** Gives the node that answered. */
  async function request() {
    const nodes = judge.nodesOf('web');
    const node = nodes[Math.floor(Math.random() * nodes.length)];
    if (!node) throw new Error('There is no ready endpoint');
    const options = { agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const [response] = await once(get(machines[node].serviceUrl, options), 'response');
    const body = await text(response);
    if (body !== 'ok') throw new Error(`${node} answered ${response.statusCode}: ${body}`);
    return node;
  }

  return {
    answers: () => request().catch(() => false),
    sendRequests() {
      const [answeredBy, failures] = [{}, []];
      let isStopped = false;
      const sending = (async () => {
        while (!isStopped) {
          await request().then(
            (node) => (answeredBy[node] = (answeredBy[node] ?? 0) + 1),
            ({ message }) => failures.push(message),
          );
          await sleep(PAUSE_MS);
        }
      })();
      const stop = () => ((isStopped = true), sending);
      onTestFinished(stop);
      return { answeredBy, failures, stop };
    },
  };
}

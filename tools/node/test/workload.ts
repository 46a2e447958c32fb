import { createServer } from 'node:http';
import { serveOnLoopback } from '@bellwether/testkit';
import { BUSYBOX } from '../images.ts';
import { fromGuest } from '../machine.ts';

/** Longer than a spot notice, so that the drain has to shorten it. */
const GRACE_SECONDS = 3600;

// It calls home when it starts and on SIGTERM, and exits only once that call is answered.
const SCRIPT = `
trap 'wget -qO- "$HOME_URL/sigterm"; exit 0' TERM
until wget -qO- "$HOME_URL/start"; do sleep 1; done
sleep inf & wait`;

/** A Deployment of one pod, in a namespace of its own. */
export async function startWorkload(plane, { onTestFinished }) {
  const seen = { starts: 0, sigterm: undefined };
  const home = await serveOnLoopback(
    createServer(({ url }, response) => {
      if (url === '/sigterm') {
        seen.sigterm = { at: Date.now(), letExit: () => response.end() };
      } else {
        seen.starts += 1;
        response.end();
      }
    }),
  );
  const namespace = await plane.createNamespace();
  const deployments = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  onTestFinished(async () => {
    await plane.delete(`${deployments}/web`);
    await home.close();
  });

  const labels = { app: 'web' };
  const container = {
    name: 'web',
    image: BUSYBOX,
    command: ['/bin/busybox', 'sh', '-c', SCRIPT],
    env: [{ name: 'HOME_URL', value: fromGuest(home.url) }],
  };
  await plane.create(deployments, {
    metadata: { name: 'web' },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { terminationGracePeriodSeconds: GRACE_SECONDS, containers: [container] },
      },
    },
  });
  return { namespace, seen };
}

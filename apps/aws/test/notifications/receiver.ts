import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { serveOnLoopback, waitFor } from '@bellwether/testkit';
import { Webhook } from 'standardwebhooks';

/** A webhook on loopback. `answer` gets each response, and the number of its request. */
export async function startReceiver(context, answer = (response) => response.end()) {
  const requests = [];
  const server = await serveOnLoopback(
    createServer(async (request, response) => {
      requests.push({ path: request.url, headers: request.headers, body: await text(request) });
      answer(response, requests.length);
    }),
  );
  context.onTestFinished(server.close);
  const token = randomBytes(12).toString('hex');
  const key = randomBytes(32).toString('base64');
  /** Throws unless the signature is right. */
  const verify = ({ body, headers }) => new Webhook(`whsec_${key}`).verify(body, headers);
  const items = () => requests.flatMap((request) => verify(request).data.items);
  return {
    port: server.port,
    url: `${server.url}/${token}`,
    token,
    key,
    requests,
    verify,
    items,
    /** Each ends in a newline, as in a Secret that was made from files. */
    env: {
      BELLWETHER_NOTIFY_URL: `${server.url}/${token}\n`,
      BELLWETHER_NOTIFY_SECRET: `whsec_${key}\n`,
      BELLWETHER_NOTIFY_FORMAT: 'cloudevents',
    },
    hears: (type, name) =>
      waitFor(`${type} of ${name}`, () => items().find((i) => i.type === type && i.name === name), {
        timeoutMs: 60_000,
      }),
  };
}

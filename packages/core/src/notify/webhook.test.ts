import { createServer } from 'node:http';
import { serveOnLoopback } from '@bellwether/testkit';
import { expect, it, onTestFinished } from 'vitest';
import { systemClock } from '../util/clock.ts';
import { webhook } from './webhook.ts';

const message = { id: 'one', contentType: 'application/json', body: '{}', items: [] };

async function postTo(handle, clock = systemClock) {
  const server = await serveOnLoopback(createServer(handle));
  onTestFinished(server.close);
  return webhook(`${server.url}/token`, undefined, clock)(message, new AbortController().signal);
}

it.each([
  [204, undefined],
  [307, true],
  [400, true],
  [410, true],
  [408, false],
  [429, false],
  [503, false],
])('reads %i as final: %s', async (status, isFinal) => {
  const paths = [];
  const failure = await postTo((request, response) => {
    paths.push(request.url);
    response.writeHead(status, { 'retry-after': '7', location: '/other' }).end();
  });
  const problem = expect.stringContaining(`the receiver answered ${status}`);
  expect(failure).toEqual(status === 204 ? undefined : { problem, isFinal, retryAfterMs: 7000 });
  expect(paths).toEqual(['/token']);
});

it.each([
  [404, 'no_service', 'the receiver answered 404 (no_service)'],
  [404, 'token', 'the receiver answered 404'],
  [404, 'Nothing at /token', 'the receiver answered 404'],
  [400, 'invalid_payload', expect.stringMatching(/400 \(invalid_payload\).*--notify-format/)],
])(
  'gives the cause in a %i only if it is one word, and no secret: %s',
  async (status, body, problem) => {
    expect(await postTo((_, response) => response.writeHead(status).end(body))).toMatchObject({
      problem,
    });
  },
);

it('does not wait for the end of a reply', async () => {
  expect(await postTo((_, response) => response.write('ok'))).toBeUndefined();
});

it('names a broken connection without the URL', async () => {
  expect(await postTo((request) => request.socket.destroy())).toEqual({
    problem: 'the connection failed (ECONNRESET)',
    isFinal: false,
  });
});

it('gives up on a receiver that hangs', async () => {
  let timeOut;
  const clock = { ...systemClock, after: (_, action) => ((timeOut = action), () => undefined) };
  expect(await postTo(() => timeOut(), clock)).toEqual({
    problem: 'no answer within 15s',
    isFinal: false,
  });
});

import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { camelCase } from '../util/text.ts';
import { codesInText } from './error-codes.ts';
import { degraded, pending, ready } from './finding.ts';
import { formatFinding, steadyText } from './format.ts';
import { summarizeFindings } from './summary.ts';

it.each([
  (id, at) => `Bad secret. Trace ID: ${id} Correlation ID: ${id} Timestamp: ${at.toISOString()}`,
  (id, at) => `Bad.\r\nTrace ID: ${id}\r\nTimestamp: ${at.toISOString().replace('T', ' ')}`,
  (id) => `Forbidden (HTTP 403) (Request-ID: req-${id})`,
  (id) => `Invalid template. The tracking id is '${id}'. See inner errors.`,
  (id) => `Failed, RequestId=${id.slice(0, 8)}, x-ms-correlation-request-id: ${id}`,
  (id) => `{"requestId":"${id.slice(0, 8)}"}`,
  (id, at) => `Attempt ${id} failed at ${at.toUTCString()}; retry after ${at.getSeconds()} seconds`,
  (_, at) => `Token expired: current date/time ${Math.floor(at / 1000)} must be before`,
])('says the same for the same error (%#)', (say) => {
  const first = steadyText(say(randomUUID(), new Date(1_700_000_000_000)));
  expect(steadyText(say(randomUUID(), new Date(1_800_000_001_234)))).toBe(first);
});

it('keeps the IDs that a person needs', () => {
  const id = randomUUID();
  const said = `The client '${id}' with object id '${id}' may not read /subscriptions/${id}.`;
  expect(steadyText(said)).toBe(said);
});

it('hides a secret, even where it is encoded or the quote is cut', () => {
  const secret = 'hunter2 &"~pass';
  const echoes = `${new URLSearchParams({ secret })} ${JSON.stringify(secret)}`;
  const said = `${echoes} ${'x'.repeat(440)} ${secret}`;
  expect(formatFinding(pending('R', `got ${secret}`, { said }), [secret]).message).not.toContain(
    'hunt',
  );
});

it('keeps the advice when the rest is too long', () => {
  const { message } = formatFinding(pending('R', 'x'.repeat(5000), { advice: 'Fix it.' }));
  expect(message).toHaveLength(1024);
  expect(message).toMatch(/… Fix it\.$/);
});

it('lets no control character reach a terminal', () => {
  const { message } = formatFinding(pending('R', 'a\u001b[2Jb', { said: 'c\u009b\u202ed\n' }));
  expect(message).toBe('A [2Jb: "c d".');
});

it('counts many resources, and names the first few in a stable order', () => {
  const states = [
    ...[7, 6, 5, 4, 3, 2, 1].map((n) => [`i-${n}`, pending('Starting', 'starting')]),
    ['i-8', degraded('Gone', 'not found')],
    ['i-9', ready('running')],
  ];
  expect(summarizeFindings('instances', new Map(states))).toMatchObject({
    outcome: 'degraded',
    reason: 'Gone',
    message: '1 of 9 instances not found (i-8); 7 starting (i-1, i-2, i-3, i-4, i-5 and 2 more)',
  });
});

it.each([
  ['PENDING_CREATE', 'PendingCreate'],
  ['system-reboot', 'SystemReboot'],
  ['NotSpecified', 'NotSpecified'],
  ['<>', 'Unknown'],
  [undefined, 'Unknown'],
])('makes %s the reason %s', (word, reason) => {
  expect(camelCase(word)).toBe(reason);
});

it.each([
  ['RequestLimitExceeded', ['ERR_INFRA_RATE_LIMITS_EXCEEDED']],
  ['VcpuLimitExceeded', ['ERR_INFRA_QUOTA_EXCEEDED']],
  ['UnauthorizedOperation', ['ERR_INFRA_UNAUTHORIZED']],
  ['connection reset', []],
])('finds the codes in %s', (text, codes) => {
  expect(codesInText(text)).toEqual(codes);
});

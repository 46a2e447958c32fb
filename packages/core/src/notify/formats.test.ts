import { expect, it } from 'vitest';
import { formatMessages } from './formats.ts';
import { headings } from './notification.ts';

const sender = { component: 'bellwether-aws', clusterName: 'eu/prod <1>' };
const failed = (more) => ({
  type: 'check.failed',
  kind: 'AWSCheck',
  namespace: 'team',
  name: 'vpc',
  condition: 'Ready',
  reason: 'NotFound',
  message: 'It is gone.',
  time: '2030-01-01T12:00:00Z',
  ...more,
});
const many = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, index) => failed({ name: `c${index}`, ...more(index) }));
const bodies = (format, notifications) =>
  formatMessages(format, notifications, sender).map(({ body }) => JSON.parse(body));
const markup = '<!channel> & [a](b)\n*c*\u202e';

it("keeps a cloud's words plain text in Slack", () => {
  expect(bodies('slack', [failed({ message: markup })])).toMatchObject([
    {
      text: '[eu/prod &lt;1&gt;] Check failed\n• AWSCheck team/vpc (NotFound): &lt;!channel&gt; &amp; [a](b) *c*',
      mrkdwn: false,
    },
  ]);
});

it('gives Teams only text runs, which have no markup', () => {
  const [{ type, attachments }] = bodies('teams', [failed({ message: markup })]);
  const block = (text) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] });
  expect(type).toBe('message');
  expect(attachments).toMatchObject([
    {
      contentType: 'application/vnd.microsoft.card.adaptive',
      content: {
        type: 'AdaptiveCard',
        body: [
          block('[eu/prod <1>] Check failed'),
          block('• AWSCheck team/vpc (NotFound): <!channel> & [a](b) *c*'),
        ],
      },
    },
  ]);
});

it('counts what a chat message has no room for', () => {
  const [{ text }, ...rest] = bodies('slack', many(200));
  expect(rest).toEqual([]);
  expect(text).toMatch(/Check failed \(200\)\n(• .*\n){20}… and 180 more$/);
});

it.each([
  ['teams', 28_000],
  ['cloudevents', 64 * 1024],
])('keeps each %s message within %i bytes', (format, limit) => {
  const types = Object.keys(headings).filter((type) => !type.startsWith('check'));
  for (const kinds of [1, 5, types.length]) {
    const long = many(500, (index) => ({ type: types[index % kinds], message: '語'.repeat(1024) }));
    const messages = formatMessages(format, long, sender);
    expect(Math.max(...messages.map(({ body }) => Buffer.byteLength(body)))).toBeLessThan(limit);
    expect(messages.reduce((sum, { items }) => sum + items.length, 0)).toBe(500);
  }
});

it('makes a CloudEvent for each type', () => {
  const recovered = many(2, () => ({ type: 'check.recovered' }));
  const [one, two] = bodies('cloudevents', [...recovered, failed()]);
  expect(one).toEqual({
    specversion: '1.0',
    id: expect.any(String),
    source: '/eu%2Fprod%20%3C1%3E/bellwether-aws',
    type: 'dev.bellwether.check.failed',
    subject: 'team/vpc',
    time: '2030-01-01T12:00:00Z',
    datacontenttype: 'application/json',
    data: { cluster: 'eu/prod <1>', items: [failed()] },
  });
  expect(two.data.items).toEqual(recovered);
  expect(two).not.toHaveProperty('subject');
});

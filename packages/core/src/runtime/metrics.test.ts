import { expect, it } from 'vitest';
import { Metrics } from './metrics.ts';

async function textOf(metrics) {
  let text = '';
  for await (const chunk of await metrics.exposition()) text += chunk;
  return text;
}

it('writes a streamed gauge exactly as prom-client would', async () => {
  const names = ['plain', 'a "quote"', 'back\\slash', 'two\nlines', 'größe\t'];
  const read = () => names.map((name, value) => [{ kind: 'Toy', name }, value]);
  const [ours, theirs] = [new Metrics(), new Metrics()];
  ours.streamed('toys', 'Toys.', ['kind', 'name'], read);
  theirs.sampled('toys', 'Toys.', ['kind', 'name'], read);
  expect(await textOf(ours)).toBe(await theirs.registry.metrics());
});

it('lets other work run during a large scrape, and loses no series', async () => {
  const metrics = new Metrics();
  let [given, givenAtNextTurn] = [0, Infinity];
  metrics.streamed('toys', 'Toys.', ['name'], function* () {
    setImmediate(() => (givenAtNextTurn = given));
    while (given < 20_000) yield [{ name: `toy-${given++}` }, 1];
  });
  expect((await textOf(metrics)).match(/^bellwether_toys\{/gm)).toHaveLength(20_000);
  expect(givenAtNextTurn).toBeLessThan(5000);
});

import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { testContext } from '../../test/context.ts';
import { FakeClient } from '../../test/fake-client.ts';
import { coreResource, metadataSchema } from './resource.ts';
import { WatchCache } from './watch-cache.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const resource = coreResource('things');
const metadata = { namespace: 'n', name: 'a', uid: 'u' };

it('drops an object that stops fitting its schema, names it, and takes it back when it fits', async () => {
  const [client, context] = [new FakeClient(), testContext()];
  const schema = z.object({ metadata: metadataSchema, size: z.number() });
  const cache = new WatchCache(client, { resource, schema });
  void cache.run(context);
  async function sizeAfter(change) {
    change();
    await vi.advanceTimersByTimeAsync(10);
    return cache.get('n/a')?.size;
  }
  await vi.advanceTimersByTimeAsync(10);

  expect(await sizeAfter(() => client.put(resource, { metadata, size: 1 }))).toBe(1);
  expect(await sizeAfter(() => client.put(resource, { metadata, size: 'big' }))).toBeUndefined();
  expect(context.logs).toMatchObject([
    { msg: expect.stringMatching(/^Skipping things n\/a: size/) },
  ]);
  expect(await sizeAfter(() => client.put(resource, { metadata, size: 2 }))).toBe(2);
  expect(await sizeAfter(() => client.remove(resource, metadata))).toBeUndefined();
});

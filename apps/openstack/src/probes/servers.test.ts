import { expect, it } from 'vitest';
import { verdictOn } from './server-finding.ts';
import { servers } from './servers.ts';

it.each([
  ['ACTIVE', 'image_uploading', 'ready', 'Ready'],
  ['ACTIVE', 'powering-off', 'degraded', 'ServerPoweringOff'],
  ['ACTIVE', 'shelving_image_uploading', 'degraded', 'ServerShelving'],
  ['BUILD', 'spawning', 'pending', 'ServerStatusBuild'],
  ['MIGRATING', 'migrating', 'changing', 'ServerStatusMigrating'],
  ['SHUTOFF', undefined, 'degraded', 'ServerStatusShutoff'],
  ['SOFT_DELETED', undefined, 'degraded', 'ServerNotFound'],
  ['constructor', undefined, 'pending', 'ServerStatusConstructor'],
])('%s with task %s is %s', (status, task, outcome, reason) => {
  expect(verdictOn({ status, task }, { hasBeenReady: true })).toMatchObject({ outcome, reason });
});

it("keeps one server's error from the checks that share the call", async () => {
  const account = {
    call: (_, request) => request(),
    session: {
      rootOf: () => 'https://nova.test',
      async get({ url }) {
        if (url.pathname.endsWith('/bad')) throw new Error('its cell is down');
        return { id: 'good', status: 'ACTIVE' };
      },
    },
  };
  const context = { ...account, together: (batch) => batch.fetch(['good', 'bad'], account) };
  expect(await servers.run({ ids: ['good'] }, context)).toMatchObject({ outcome: 'ready' });
  await expect(servers.run({ ids: ['bad'] }, context)).rejects.toThrow('its cell is down');
});

it('joins a list that is under way, and keeps none that is done', async () => {
  const ids = [...'abcdefghi'];
  const calls = [];
  const account = {
    call(operation, request) {
      calls.push(operation);
      return request();
    },
    session: {
      rootOf: () => 'https://nova.test',
      get: async () => ({ items: ids.map((id) => ({ id, status: 'ACTIVE' })) }),
    },
  };
  const context = { ...account, together: (batch, some) => batch.fetch(some, account) };
  await Promise.all([servers.run({ ids }, context), servers.run({ ids: ['a'] }, context)]);
  expect(calls).toEqual(['servers.list']);
  await servers.run({ ids }, context);
  expect(calls).toEqual(['servers.list', 'servers.list']);
});

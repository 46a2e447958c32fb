// Nova's servers, on a fake hypervisor.
import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@bellwether/testkit';
import { admin, unique, urls } from './operator.ts';

async function createTemplate() {
  const image = await admin.call('POST', `${urls.image}/images`, {
    name: unique('image'),
    visibility: 'public',
    container_format: 'bare',
    disk_format: 'raw',
  });
  await admin.call('PUT', `${urls.image}/images/${image.id}/file`, new Uint8Array(512));
  const size = { name: unique('flavor'), vcpus: 1, ram: 16, disk: 1 };
  const flavor = await admin.create(urls.compute, 'flavor', size);
  return { imageRef: image.id, flavorRef: flavor.id };
}

let template;

/** Resolves once the server is ACTIVE. Its methods resolve once Nova has finished the job. */
export async function createServer(client, name = unique('server'), more = {}) {
  template ??= createTemplate();
  // No agent could bind a port. This microversion takes a server without one, and with tags.
  const fields = { name, networks: 'none', ...(await template), ...more };
  const version = { 'openstack-api-version': 'compute 2.52' };
  const { id } = await client.create(urls.compute, 'server', fields, version);
  const url = `${urls.compute}/servers/${id}`;

  async function status() {
    try {
      const { server } = await client.call('GET', url);
      return server['OS-EXT-STS:task_state'] ?? server.status;
    } catch (error) {
      if (error.message.includes('gave 404')) return 'gone';
      throw error;
    }
  }
  const until = (wanted) =>
    waitFor(
      `${name} to be ${wanted}`,
      async () => {
        // Nova answers and works in the same thread.
        await sleep(250);
        const found = await status();
        if (found !== wanted) throw new Error(`it is ${found}`);
        return true;
      },
      { timeoutMs: 90_000 },
    );
  /** `act({ pause: null }, 'PAUSED')` */
  async function act(action, wanted) {
    await client.call('POST', `${url}/action`, action);
    await until(wanted);
  }

  await until('ACTIVE');
  return {
    id,
    name,
    act,
    stop: () => act({ 'os-stop': null }, 'SHUTOFF'),
    start: () => act({ 'os-start': null }, 'ACTIVE'),
    async delete() {
      await client.call('DELETE', url);
      await until('gone');
    },
  };
}

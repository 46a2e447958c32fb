import { expect, test } from 'vitest';
import { serverOf } from './provider-id.ts';
import { noticesOf } from './server-notices.ts';

/** A state is `STATUS` or `STATUS/task`. */
function read(state) {
  const [status, task] = state.split('/');
  return noticesOf({ id: 'a', status, task });
}

const maintenance = (type, more) => [{ kind: 'maintenance', type, underWay: true, ...more }];

test.each([
  [
    'ACTIVE/deleting ACTIVE/soft-deleting ERROR/deleting RESIZE/deleting SOFT_DELETED DELETED',
    [{ kind: 'termination', type: 'delete' }],
  ],
  [
    'ACTIVE/powering-off SHUTOFF SHUTOFF/image_uploading',
    [{ kind: 'termination', type: 'power-off' }],
  ],
  [
    'ACTIVE/shelving ACTIVE/shelving_image_pending_upload ACTIVE/shelving_image_uploading SHELVED/shelving_offloading SHELVED SHELVED_OFFLOADED',
    [{ kind: 'termination', type: 'shelve' }],
  ],
  [
    'SHUTOFF/powering-on SHELVED/unshelving SHELVED_OFFLOADED/unshelving SHELVED_OFFLOADED/spawning SOFT_DELETED/restoring',
    [],
  ],
  ['ACTIVE ACTIVE/image_snapshot BUILD/spawning PASSWORD PAUSED SUSPENDED RESCUE', []],
  [
    'REBOOT HARD_REBOOT REBOOT/reboot_pending SHUTOFF/rebooting_hard SHUTOFF/reboot_started_hard',
    maintenance('reboot'),
  ],
  [
    'REBUILD REBUILD/rebuild_spawning SHUTOFF/rebuilding',
    maintenance('rebuild', { forGood: true }),
  ],
  [
    'RESIZE RESIZE/resize_migrating SHUTOFF/resize_finish VERIFY_RESIZE REVERT_RESIZE/resize_reverting',
    maintenance('resize'),
  ],
  ['MIGRATING MIGRATING/migrating', maintenance('live-migration', { harmless: true })],
])('%s give one and the same answer', (states, wanted) => {
  const notices = wanted.map((notice) => ({
    ...notice,
    id: `${notice.type}-a`,
    description: read(states.split(' ')[0])[0].description,
  }));
  for (const state of states.split(' ')) expect(read(state), state).toEqual(notices);
});

test.each(['UNKNOWN', 'ERROR', 'ERROR/unshelving', 'SHUTOFF_SOON', ''])(
  'the status "%s" is no notice and no all-clear',
  (state) => {
    expect(read(state)).toBeUndefined();
  },
);

const uuid = 'f5dc173b-6804-445a-a6d8-c705dad5b5eb';

test.each([
  ['openstack:///abc', 'One', 'abc'],
  ['openstack://One/ABC', 'One', 'abc'],
  ['openstack://Two/abc', undefined, 'abc'],
  ['openstack://Two/abc', 'One', undefined],
  ['openstack://abc', 'One', 'abc'],
  ['openstack:////abc', 'One', 'abc'],
  [`/${uuid}`, 'One', uuid],
  [`One/${uuid}`, 'One', uuid],
  [uuid, 'One', uuid],
  [`Two/${uuid}`, 'One', undefined],
  [`vsphere://${uuid}`, undefined, undefined],
  ['i-1', 'One', undefined],
  ['openstack://One/', 'One', undefined],
  ['openstack://', 'One', undefined],
  ['openstack:///', 'One', undefined],
  ['aws:///us-east-1a/i-1', 'One', undefined],
])('the providerID %s, seen from region %s, names server %s', (providerID, region, id) => {
  expect(serverOf(providerID, region)).toBe(id);
});

import { readFile } from 'node:fs/promises';
import { beforeAll, expect, test } from 'vitest';
import { reading } from '../readiness/harness.ts';
import { admin, revoke, signIn, site, urls } from './operator.ts';
import { createStockedProject } from './project.ts';
import { expectVerdicts } from './verdicts.ts';

const REJECTED = 'False/Error/Unauthenticated';

let project;
let network;
beforeAll(async () => {
  project = await createStockedProject();
  network = { network: project.sections.network };
});

const asApplication = ({ id, secret }, more) =>
  project.cloudWith({
    application_credential_id: id,
    application_credential_secret: secret,
    ...more,
  });

test('each way to sign in works', async () => {
  const { member, client, cloudOf, cloudWith } = project;
  const credential = await project.createApplicationCredential();
  const clouds = [
    cloudOf(member, { project_id: undefined, project_name: project.name, domain_id: 'default' }),
    cloudOf(member, { username: undefined, user_domain_name: undefined, user_id: member.id }),
    cloudOf(member, { auth_url: new URL(urls.identity).origin }, { interface: 'internal' }),
    asApplication(credential),
    asApplication(credential, { project_name: 'left over' }),
    cloudWith({
      application_credential_name: credential.name,
      application_credential_secret: credential.secret,
      username: member.name,
      user_domain_name: 'Default',
    }),
    cloudWith({ token: client.token }),
    cloudWith({ token: client.token, project_id: project.id }, { auth_type: 'v3token' }),
  ];
  await expectVerdicts(clouds.map((cloud) => [cloud, network, 'True']));
});

test('wrong, deleted and revoked credentials need a person', async () => {
  const { member, client, cloudOf, cloudWith } = project;
  const [kept, deleted] = [
    await project.createApplicationCredential(),
    await project.createApplicationCredential(),
  ];
  const credentials = `${urls.identity}/users/${member.id}/application_credentials`;
  await client.call('DELETE', `${credentials}/${deleted.id}`);
  const disabled = await project.createUser(['reader']);
  await admin.call('PATCH', `${urls.identity}/users/${disabled.id}`, { user: { enabled: false } });
  const { token } = await signIn(member, project.name);
  await revoke(token);

  const clouds = [
    cloudOf({ ...member, password: 'mistyped-password' }),
    cloudOf({ ...member, name: 'nobody' }),
    cloudOf(member, { project_id: '0'.repeat(32) }),
    cloudOf(disabled),
    cloudOf(await project.createUser([])),
    asApplication({ ...kept, secret: 'mistyped-secret' }),
    asApplication(deleted),
    cloudWith({ token }),
    cloudWith({ token, project_id: project.id }),
  ];
  const { code } = await expectVerdicts(clouds.map((cloud) => [cloud, network, REJECTED]));
  expect(code).toBe(3);
});

test("the manual's roles are enough, and Octavia insists on its own", async () => {
  const manual = await readFile(
    new URL('../../../../docs/openstack-checks.md', import.meta.url),
    'utf8',
  );
  const roles = [...manual.matchAll(/--role (\S+)/g)].map(([, role]) => role);
  const least = await project.createUser(roles);
  const credential = await project.createApplicationCredential(least);
  const reader = await project.createUser(['reader']);
  const { checks } = await expectVerdicts([
    [project.cloudOf(least), project.sections, 'True'],
    [asApplication(credential), project.sections, 'True'],
    [project.cloudOf(reader), project.sections, 'False/Error/Unauthorized', 'balancer_observer'],
  ]);
  for (const type of ['NetworkReady', 'SubnetsReady', 'RouterReady', 'ServersReady']) {
    expect(reading(checks.at(-1), type), type).toBe('True');
  }
});

test('a region or an interface that the catalog lacks is named', async () => {
  const { member, cloudOf } = project;
  const failed = 'False/Error/NetworkClientInitFailed';
  await expectVerdicts([
    [cloudOf(), { ...network, region: 'Atlantis' }, failed, `only internal in ${site.region}`],
    [cloudOf(member, {}, { interface: 'admin' }), network, failed, 'no admin network endpoint'],
  ]);
});

// Whoever may create a check in a namespace gains nothing beyond that namespace's Secrets.
import { createServer } from 'node:http';
import { it } from 'vitest';
import { serveOnLoopback } from '../../loopback.ts';
import { SECRET_NAME } from '../manifests.ts';
import {
  CONTROLLER_USER,
  readyTenant,
  showing,
  type ContractFixture,
} from '../contract-fixture.ts';
import { createTenant } from '../tenant.ts';

export function trustClauses(fixture: ContractFixture): void {
  it("another namespace's Secret is out of reach", async ({ expect }) => {
    const [owner, stranger] = await Promise.all([createTenant(fixture), createTenant(fixture)]);
    await owner.putSecret(owner.secretData, 'theirs');
    const borrowing = (credentialsRef: object) =>
      stranger.addCheck('main', { ...owner.scope, ...owner.section, credentialsRef });

    const { namespace } = owner;
    await expect(borrowing({ name: 'theirs', namespace })).rejects.toThrow(
      /credentialsRef.*namespace/,
    );
    await expect(borrowing({ name: `../${namespace}/theirs` })).rejects.toThrow('credentialsRef');
    await (await borrowing({ name: 'theirs' })).until('False/Warning/CredentialsNotFound');
    expect(owner.signIns()).toBe(0);
  });

  it('only the Secrets that a check names are read', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    await tenant.putSecret(tenant.secretData, 'unnamed');
    await (await tenant.addCheck('main')).until('True');
    const filter = { user: CONTROLLER_USER, resource: 'secrets', namespace: tenant.namespace };
    const names = (await fixture.plane.requests(filter)).map(({ name }) => name);
    expect(new Set(names)).toEqual(new Set([SECRET_NAME]));
  });

  it("knowing an identity without its password lends nobody its owner's token", async ({
    expect,
  }) => {
    const [owner, stranger] = await Promise.all([readyTenant(fixture), createTenant(fixture)]);
    await stranger.putSecret(owner.tenant.secretDataWith('guessed'));
    const check = await stranger.addCheck('main', {
      ...owner.tenant.scope,
      ...owner.tenant.section,
    });
    await check.until('False/Error/Unauthenticated');
    await owner.tenant.moreReads(3);
    expect(check.history()).toHaveLength(1);
    expect(owner.check.history().map(showing)).toEqual(['True']);
  });

  it("the controller's identity is lent to --ambient-namespaces alone", async ({ expect }) => {
    const { trusted } = fixture;
    const spec = { ...trusted.scope, ...trusted.section, credentialsRef: undefined };
    const refused = await (await createTenant(fixture)).addCheck('main', spec);
    const { status } = await refused.until('False/Error/AmbientCredentialsNotAllowed');
    expect(status?.failureMessage).toContain('--ambient-namespaces');
    expect([trusted.signIns(), trusted.reads()]).toEqual([0, 0]);
    await (await trusted.addCheck('main', spec)).until('True');
  });

  it("a Secret has no say in the operator's endpoints or files", async (test) => {
    let connections = 0;
    const server = createServer().on('connection', (socket) => {
      connections++;
      socket.destroy();
    });
    const { url, close } = await serveOnLoopback(server);
    test.onTestFinished(close);

    const tenant = await createTenant(fixture);
    await tenant.putSecret(tenant.overreachingSecretData(url));
    await (await tenant.addCheck('main')).until('True');
    test.expect(connections).toBe(0);
  });
}

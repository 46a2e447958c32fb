import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readYaml } from '@bellwether/core/provider';
import { freePort } from '@bellwether/testkit';
import { describe, test } from 'vitest';
import { useWorkers } from './actions.ts';
import { enforcePolicy, hangEvictions, stripAnnotations } from './admission.ts';

const worker = useWorkers();
const problems = (agent) => agent.logs().flatMap(({ level, msg }) => (level >= 40 ? msg : []));
const nodeWrites = async (node) =>
  (await node.writes({ resource: 'nodes' })).filter(({ uri }) => !uri.includes('dryRun'));

describe.concurrent('the agent', () => {
  test('keeps a notice while its exec plugin first fails and then hangs', async (context) => {
    const node = await worker(context);
    const { cert, key } = await node.plane.issueCertificate(node.identity);
    const apiVersion = 'client.authentication.k8s.io/v1';
    const status = { clientCertificateData: cert, clientKeyData: key };
    const [runs, credential] = [`${node.kubeconfig}.runs`, `${node.kubeconfig}.json`];
    writeFileSync(credential, JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
    const script = `echo >> ${runs}
      case $(($(wc -l < ${runs}))) in 1) exit 1;; 2) exec sleep 600;; esac
      cat ${credential}`;
    const [{ value: config }] = readYaml('kubeconfig', readFileSync(node.kubeconfig, 'utf8'));
    config.users[0].user = { exec: { apiVersion, command: 'sh', args: ['-c', script] } };
    writeFileSync(node.kubeconfig, JSON.stringify(config));

    const web = await node.pod('web');
    node.interruptIn(120);
    await node.start('--action=drain');
    await node.becomes('True');
    await web.stopping();
    context.expect(readFileSync(runs, 'utf8')).toBe('\n\n\n');
  });

  test('drains though a policy refuses the mark, and marks once it may', async (context) => {
    const node = await worker(context);
    const lift = await enforcePolicy(node, [
      "object.status.conditions.all(c, c.type != 'Terminating')",
    ]);
    const web = await node.pod('web');
    const agent = await node.start('--action=drain');
    node.interruptIn(120);

    await web.stopping();
    context.expect(await node.terminating()).toBeUndefined();
    context.expect(problems(agent).join()).toContain('ValidatingAdmissionPolicy');
    await lift();
    await node.becomes('True');
  });

  test('drains though a policy refuses every write to the Node', async (context) => {
    const node = await worker(context);
    await enforcePolicy(node, ['false']);
    const web = await node.pod('web');
    await node.start('--action=drain', '--drain-delay=1s');
    node.interruptIn(120);

    await web.stopping();
    await web.finish();
    await node.event('Drained');
    context.expect((await nodeWrites(node)).length).toBeLessThan(35);
  });

  test.for([
    ['the notice', /^notices\./],
    ['every annotation', /bellwether/],
  ])('backs off, warns and drains if a webhook strips %s', async ([, pattern], context) => {
    const node = await worker(context);
    await stripAnnotations(node, context, pattern);
    const web = await node.pod('web');
    const agent = await node.start('--action=drain');
    node.interruptIn(120);

    await web.stopping();
    await web.finish();
    await node.becomes('True', 'Drained');
    await context.expect.poll(() => problems(agent).join()).toContain('keeps undoing');
    await sleep(2000);
    context.expect((await nodeWrites(node)).length).toBeLessThan(25);

    node.metadata.withdraw();
    await node.becomes('False');
    await node.reaches({});
  });

  test('deletes the pods whose evictions hang, under --delete-at-deadline', async (context) => {
    const node = await worker(context);
    const pods = [await node.pod('a'), await node.pod('b')];
    await hangEvictions(node, context, ['a', 'b']);
    await node.start('--action=drain', '--delete-at-deadline');
    const deadline = node.interruptIn(6);

    for (const pod of pods) context.expect(await pod.stopping()).toBeOneOf([1, 2, 3]);
    const deletions = await node.writes({ verb: 'delete' });
    context.expect(deletions).toMatchObject([{ code: 200 }, { code: 200 }]);
    context.expect(Date.parse(deletions[0].receivedAt)).toBeGreaterThanOrEqual(deadline - 3600);
    await context.expect.poll(node.podEvents).toEqual(['a PodDeleted', 'b PodDeleted']);
  });

  test('moves and reports the other pods while an eviction keeps timing out', async (context) => {
    const node = await worker(context);
    await node.pod('stuck', { spec: { terminationGracePeriodSeconds: 60 } });
    const web = await node.pod('web');
    await hangEvictions(node, context, ['stuck']);
    await node.start('--action=drain');
    node.interruptIn(300);

    await web.stopping();
    await context.expect.poll(node.podEvents).toEqual(['stuck EvictionRefused', 'web PodEvicted']);
  });

  test('writes once for a deadline that moves with each poll', async (context) => {
    const node = await worker(context);
    await node.start();
    node.metadata.instance.interruption = {
      action: 'terminate',
      get time() {
        return new Date(Date.now() + 120_000);
      },
    };
    await node.becomes('True');
    await sleep(7000);
    context.expect(await nodeWrites(node)).toHaveLength(1);
  });

  test('says once that its Node is deleted, and marks the one that registers', async (context) => {
    const node = await worker(context);
    await node.pod('db');
    await node.budget('db');
    const agent = await node.start('--action=drain');
    node.interruptIn(120);
    await node.event('EvictionRefused');
    await node.becomes('True', 'DrainInProgress');
    await node.event('ExcludedFromLoadBalancers');

    const before = agent.logs().length;
    await node.plane.delete(node.path);
    const said = () =>
      agent
        .logs()
        .slice(before)
        .map(({ msg }) => msg);
    await context.expect.poll(said).not.toEqual([]);
    await sleep(3000);
    context
      .expect(said().sort())
      .toEqual([
        context.expect.stringContaining(`Cannot read Node ${node.name}`),
        context.expect.stringContaining(`Died with the machine: ${node.namespace}/db.`),
      ]);

    await node.create();
    await node.becomes('True');
    await context.expect.poll(node.isCordoned).toBe(true);
  });

  test('is not ready until the metadata service has answered', async (context) => {
    const node = await worker(context);
    const address = `127.0.0.1:${await freePort()}`;
    const ask = async (path) => {
      const reply = await fetch(`http://${address}${path}`);
      return `${reply.status} ${await reply.text()}`;
    };
    node.metadata.fail('all', 503);
    node.launch([`--listen=${address}`]);

    await context.expect.poll(() => ask('/readyz')).toMatch(/^503 .*metadata service/);
    context.expect(await ask('/healthz')).toMatch(/^200/);
    node.metadata.clearFaults();
    await context.expect.poll(() => ask('/readyz')).toMatch(/^200/);
  });
});

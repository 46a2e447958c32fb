import type { ClusterApi } from '../../provider/binding.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import type { Provider } from '../../provider/provider.ts';
import { defineCommand, type Command } from '../../cli/command-line.ts';
import { limitHeapGrowth } from '../favour-memory.ts';
import type { Flags, FlagValues } from '../../cli/flags.ts';
import { checkFlags, controllerFlags } from './flags.ts';

/** The `controller`, `check` and `crds` commands of one cloud. */
export function checkCommands<
  Spec extends CheckSpec,
  Credentials,
  Session,
  F extends Flags,
  ControllerOnly extends Flags,
>(cloud: {
  kind: CheckKind<Spec>;
  /** The provider's own flags, such as its endpoints. */
  flags: F;
  /** Import the SDKs here, so that other commands do without them. May throw a UsageError. */
  loadProvider(
    flags: FlagValues<F>,
    command: 'controller' | 'check',
  ): Promise<Provider<Spec, Credentials, Session>>;
  clusterApi?: {
    flags: ControllerOnly;
    load(
      flags: FlagValues<typeof controllerFlags & F & ControllerOnly>,
    ): Promise<ClusterApi<Spec, Credentials>>;
  };
}): Command[] {
  const { kind } = cloud;
  return [
    defineCommand({
      name: 'controller',
      chartSection: 'controller',
      example: '--leader-elect --listen :8080',
      summary: `keep the status of every ${kind.name} true`,
      flags: { ...controllerFlags, ...cloud.flags, ...(cloud.clusterApi?.flags as ControllerOnly) },
      async run(flags, context) {
        limitHeapGrowth();
        const { runController } = await import('./run-controller.ts');
        const provider = await cloud.loadProvider(flags, 'controller');
        const clusterApi = (await cloud.clusterApi?.load(flags)) ?? { bindings: [] };
        await runController({ kind, provider, clusterApi }, flags, context);
        return 0;
      },
    }),
    defineCommand({
      name: 'check',
      example: '--file check.yaml --wait 5m',
      summary:
        'ask the cloud about the checks in files, with no cluster; ' +
        'exits 0 if all are ready, 1 if not, 2 on bad input, 3 if one needs a person',
      flags: { ...checkFlags, ...cloud.flags },
      async run(flags, context) {
        const { runCheck } = await import('./run-check.ts');
        return runCheck(kind, await cloud.loadProvider(flags, 'check'), flags, context);
      },
    }),
    defineCommand({
      name: 'crds',
      example: '> crd.yaml',
      summary: `print the CustomResourceDefinition for ${kind.name}s`,
      flags: {},
      async run() {
        const { crdYaml } = await import('../../checks/crd.ts');
        process.stdout.write(crdYaml(kind));
        return 0;
      },
    }),
  ];
}

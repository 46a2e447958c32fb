import {
  ApiError,
  choice,
  defineCommand,
  drawTree,
  KubeClient,
  kubeconfigFlags,
  listAll,
  namespaceName,
  nodes as nodeResource,
  nodeSchema,
  ownConditions,
  qualifiedName,
  styleFor,
  switchFlag,
  summarizeChecks,
  type Node,
} from '@bellwether/core/internal';
import { branchOfCheck, branchOfNode, checkSchema, hasNotice, type Check } from './branches.ts';
import { checkResources } from './check-kinds.ts';
import { printError, printWarning } from './print-error.ts';

interface Report {
  checks: Check[];
  /** Those with a notice; undefined if Nodes could not be read. */
  nodes: Node[] | undefined;
  namespace: string | undefined;
  now: number;
}

const formats = {
  tree({ checks, nodes, namespace, now }) {
    const branches = [
      ...checks.map((check) => branchOfCheck(check, now)),
      ...(nodes ?? []).map((node) => branchOfNode(node, now)),
    ];
    const none = namespace ? `none in namespace ${namespace} (-A shows all)` : 'none';
    const summary = [
      `Checks: ${checks.length > 0 ? summarizeChecks(checks) : none}.`,
      ...(nodes ? [`Nodes with a notice: ${nodes.length}.`] : []),
    ];
    const tree = drawTree(branches, styleFor(process.stdout));
    return `${tree && `${tree}\n`}${summary.join(' ')}\n`;
  },
  json({ checks, nodes }) {
    const marked = nodes?.map((node) => ({
      name: node.metadata.name,
      cordonedBy: node.cordon,
      conditions: ownConditions(node),
    }));
    return `${JSON.stringify({ checks, nodes: marked ?? null }, undefined, 2)}\n`;
  },
} satisfies Record<string, (report: Report) => string>;

export const status = defineCommand({
  name: 'status',
  summary: 'show every check, and every Node with a notice; exits 1 if some could not be read',
  flags: {
    allNamespaces: { ...switchFlag('show the checks of every namespace'), short: 'A' },
    namespace: {
      help: "show this namespace's checks; else the kubeconfig's",
      short: 'n',
      value: 'namespace',
      schema: namespaceName.optional(),
    },
    output: {
      help: 'tree or json',
      short: 'o',
      value: 'format',
      default: 'tree',
      schema: choice('tree', 'json'),
    },
    ...kubeconfigFlags,
  },
  async run(flags, { clock, signal }) {
    const client = await KubeClient.connect(flags.kubeconfig, clock);
    const namespace = flags.allNamespaces ? undefined : (flags.namespace ?? client.namespace);
    const resources = await checkResources(client, signal).catch((error: unknown) =>
      printError(`Cannot ask ${client.server} for its kinds of check`, error),
    );
    if (!resources) return 1;

    let exitCode = 0;
    const skip = (problem: string) => {
      printWarning(problem);
      exitCode = 1;
    };
    const lists = resources.map((resource) =>
      listAll(client, { resource, namespace }, checkSchema, signal, skip).catch(
        (error: unknown) => {
          printError(`Cannot list ${qualifiedName(resource)}`, error);
          exitCode = 1;
          return [];
        },
      ),
    );
    const nodes = await listAll(client, { resource: nodeResource }, nodeSchema, signal, skip).then(
      (all) => all.filter(hasNotice),
      (error: unknown) => {
        printError('Cannot list Nodes', error);
        // Those who keep to a namespace are not meant to see Nodes.
        if (!(error instanceof ApiError && error.status === 403)) exitCode = 1;
        return undefined;
      },
    );
    const checks = (await Promise.all(lists)).flat();
    process.stdout.write(formats[flags.output]({ checks, nodes, namespace, now: clock.now() }));
    return exitCode;
  },
});

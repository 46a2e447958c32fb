// What `status` shows, as a pure function of what it has read.
import {
  drawTree,
  keyOf,
  ownConditions,
  summarizeChecks,
  type Branch,
  type Node,
  type TreeStyle,
} from '@bellwether/core/internal';
import { branchOfCheck, branchOfNode, hasNotice, isProblem, type Check } from './branches.ts';

/** With more checks than this, one that is fine takes a single line. */
const maxDetailedChecks = 10;
const worstLast = ['good', 'unknown', 'waiting', 'bad'];

export interface Snapshot {
  checks: Check[];
  /** Undefined if Nodes could not be read. */
  nodes: Node[] | undefined;
  /** The kinds whose Leases nobody holds. */
  withoutController: string[];
}

export interface View {
  names: readonly string[];
  problems: boolean;
  namespace: string | undefined;
  style: TreeStyle;
  now: number;
}

const isNamed = ({ metadata }: Check | Node, name: string) =>
  metadata.name === name || keyOf(metadata) === name;

export const unknownNames = ({ checks, nodes = [] }: Snapshot, names: readonly string[]) =>
  names.filter((name) => ![...checks, ...nodes].some((object) => isNamed(object, name)));

/** A Node is shown if it has a notice, or is asked for by name. */
function select(snapshot: Snapshot, { names, problems }: View) {
  const isWanted = (object: Check | Node) =>
    names.length === 0 || names.some((name) => isNamed(object, name));
  const checks = snapshot.checks.filter(isWanted);
  const showsQuiet = names.length > 0 && !problems;
  return {
    checks,
    shown: problems ? checks.filter(isProblem) : checks,
    nodes: snapshot.nodes?.filter((node) => isWanted(node) && (showsQuiet || hasNotice(node))),
  };
}

function tree(snapshot: Snapshot, view: View): string {
  const { checks, shown, nodes } = select(snapshot, view);
  const { now, namespace } = view;
  const byTone = (a: Branch, b: Branch) => worstLast.indexOf(a.tone) - worstLast.indexOf(b.tone);
  const fine = shown.filter((check) => !isProblem(check)).map((check) => branchOfCheck(check, now));
  const branches = [
    ...fine.map((branch) =>
      shown.length > maxDetailedChecks ? { ...branch, children: [] } : branch,
    ),
    ...shown
      .filter(isProblem)
      .map((check) => branchOfCheck(check, now))
      .sort(byTone),
    ...(nodes ?? []).map((node) => branchOfNode(node, now)).sort(byTone),
  ];
  const none = namespace ? `none in namespace ${namespace} (-A shows all)` : 'none';
  const counts = [
    `Checks: ${checks.length > 0 ? summarizeChecks(checks) : none}.`,
    ...(nodes ? [`Nodes with a notice: ${nodes.filter(hasNotice).length}.`] : []),
  ];
  const fits = counts.join(' ').length <= (view.style.columns ?? Infinity);
  const summary = [
    ...snapshot.withoutController.map((kind) => `No controller is running for ${kind}.`),
    counts.join(fits ? ' ' : '\n'),
  ];
  const drawn = drawTree(branches, view.style);
  return `${drawn && `${drawn}\n`}${summary.join('\n')}\n`;
}

function json(snapshot: Snapshot, view: View): string {
  const { shown, nodes } = select(snapshot, view);
  const iso = (time: number | undefined) =>
    time === undefined ? null : new Date(time).toISOString();
  const marked = nodes?.map((node) => ({
    name: node.metadata.name,
    cordonedBy: node.cordon,
    conditions: ownConditions(node),
    notices: (node.notices ?? []).map(({ source, id, kind, action, deadline }) => {
      return { source, id, kind, action, deadline: iso(deadline) };
    }),
    turnGrantedAt: iso(node.turn?.grantedAt),
  }));
  const report = {
    checks: shown,
    nodes: marked ?? null,
    withoutController: snapshot.withoutController,
  };
  return `${JSON.stringify(report, undefined, 2)}\n`;
}

export const formats = { tree, json };

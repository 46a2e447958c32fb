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
  hasSelector: boolean;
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
  const wantedNodes = snapshot.nodes?.filter(isWanted);
  const showsQuiet = names.length > 0 && !problems;
  return {
    checks,
    wantedNodes,
    shown: problems ? checks.filter(isProblem) : checks,
    nodes: wantedNodes?.filter((node) => showsQuiet || hasNotice(node)),
  };
}

/** What a filter has left out altogether is not counted, or "none" would read as the whole truth. */
function countsOf(checks: Check[], nodes: Node[] | undefined, view: View): string[] {
  const isFiltered = view.names.length > 0 || view.hasSelector;
  const where = view.namespace ? ` in namespace ${view.namespace} (-A shows all)` : '';
  const counts = [];
  if (checks.length > 0) counts.push(`Checks: ${summarizeChecks(checks)}.`);
  else if (!isFiltered) counts.push(`Checks: none${where}.`);
  if (nodes && (nodes.length > 0 || !isFiltered)) {
    counts.push(`Nodes with a notice: ${nodes.filter(hasNotice).length}.`);
  }
  return counts.length > 0 ? counts : [`Nothing matches${where}.`];
}

function tree(snapshot: Snapshot, view: View): string {
  const { checks, wantedNodes, shown, nodes } = select(snapshot, view);
  const { now } = view;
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
  const counts = countsOf(checks, wantedNodes, view);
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

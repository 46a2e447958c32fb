// What `status` shows, as a pure function of what it has read.
import {
  drawTree,
  keyOf,
  ownConditions,
  oneLine,
  pauseInForce,
  printableJson,
  summarizeChecks,
  wrap,
  type Branch,
  type Node,
  type Pause,
  type TreeStyle,
} from '@bellwether/core/internal';
import {
  branchOfCheck,
  branchOfNode,
  branchOfStaleCheck,
  hasNotice,
  isProblem,
  isStale,
  type Check,
} from './branches.ts';
import { describeQueue, isWorthShowing, queueOf, turnGrantedAt, unreadableOn } from './drains.ts';

/** With more checks than this, one that is fine takes a single line. */
const maxDetailedChecks = 10;
const worstLast = ['good', 'unknown', 'waiting', 'bad'];

export interface Snapshot {
  checks: Check[];
  /** Undefined if Nodes could not be read. */
  nodes: Node[] | undefined;
  /** The kinds whose Leases nobody holds. */
  withoutController: string[];
  /** The whole cluster's, while it lasts. */
  pause: Pause | undefined;
  /** When it was read, on the API server's clock. */
  at: number;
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

/** A Node is shown if it has a notice, a pause or odd data, or is asked for by name. */
function select(snapshot: Snapshot, { names, problems }: Pick<View, 'names' | 'problems'>) {
  const isWanted = (object: Check | Node) =>
    names.length === 0 || names.some((name) => isNamed(object, name));
  const checks = snapshot.checks.filter(isWanted);
  const wantedNodes = snapshot.nodes?.filter(isWanted);
  const showsQuiet = names.length > 0 && !problems;
  const stale = new Set(checks.filter((check) => isStale(check, snapshot.withoutController)));
  return {
    checks,
    stale,
    wantedNodes,
    shown: checks.filter((check) => !problems || stale.has(check) || isProblem(check)),
    nodes: wantedNodes?.filter(
      (node) => showsQuiet || hasNotice(node) || isWorthShowing(node, snapshot.at),
    ),
  };
}

export const hasStaleChecks = (snapshot: Snapshot, names: readonly string[]): boolean =>
  select(snapshot, { names, problems: false }).stale.size > 0;

/** What a filter has left out altogether is not counted, or "none" would read as the whole truth. */
function countsOf(snapshot: Snapshot, view: View): string[] {
  const { checks, stale, wantedNodes: nodes } = select(snapshot, view);
  const isFiltered = view.names.length > 0 || view.hasSelector;
  const where = view.namespace ? ` in namespace ${view.namespace} (-A shows all)` : '';
  const counts = [];
  const known = checks.map((check) => (stale.has(check) ? { metadata: check.metadata } : check));
  const unknown = stale.size > 0 ? `, ${stale.size} unknown` : '';
  if (checks.length > 0) counts.push(`Checks: ${summarizeChecks(known)}${unknown}.`);
  else if (!isFiltered) counts.push(`Checks: none${where}.`);
  if (nodes && (nodes.length > 0 || !isFiltered)) {
    counts.push(`Nodes with a notice: ${nodes.filter(hasNotice).length}.`);
  }
  return counts.length > 0 ? counts : [`Nothing matches${where}.`];
}

function tree(snapshot: Snapshot, view: View): string {
  const { stale, shown, nodes } = select(snapshot, view);
  const { now } = view;
  const byTone = (a: Branch, b: Branch) => worstLast.indexOf(a.tone) - worstLast.indexOf(b.tone);
  const probed = shown.filter((check) => !stale.has(check));
  const fine = probed
    .filter((check) => !isProblem(check))
    .map((check) => branchOfCheck(check, now));
  const branches = [
    ...fine.map((branch) =>
      shown.length > maxDetailedChecks ? { ...branch, children: [] } : branch,
    ),
    ...[...stale].map(branchOfStaleCheck),
    ...probed
      .filter(isProblem)
      .map((check) => branchOfCheck(check, now))
      .sort(byTone),
    ...(nodes ?? []).map((node) => branchOfNode(node, now, snapshot.at)).sort(byTone),
  ];
  const counts = countsOf(snapshot, view);
  const fits = counts.join(' ').length <= (view.style.columns ?? Infinity);
  const summary = [
    ...snapshot.withoutController.map((kind) => `No controller is running for ${kind}.`),
    ...describeQueue(nodes ?? [], snapshot.pause).flatMap((line) =>
      wrap(oneLine(line), view.style.columns ?? 0),
    ),
    counts.join(fits ? ' ' : '\n'),
  ];
  const drawn = drawTree(branches, view.style);
  return `${drawn && `${drawn}\n`}${summary.join('\n')}\n`;
}

function json(snapshot: Snapshot, view: View): string {
  const { shown, nodes } = select(snapshot, view);
  const iso = (time: number | undefined) =>
    time === undefined || time === Infinity ? null : new Date(time).toISOString();
  const pauseOf = (pause: Pause | undefined) =>
    pause ? { ...pause, until: iso(pause.until) } : null;
  const marked = nodes?.map((node) => ({
    name: node.metadata.name,
    cordonedBy: node.cordon,
    conditions: ownConditions(node),
    notices: (node.notices ?? []).map(({ source, id, kind, action, deadline }) => {
      return { source, id, kind, action, deadline: iso(deadline) };
    }),
    turnGrantedAt: iso(turnGrantedAt(node)),
    pause: pauseOf(pauseInForce([node.pause], snapshot.at)),
    blocked: node.drain?.blocked ?? null,
    verdict: node.drain?.verdict ? { ...node.drain.verdict, at: iso(node.drain.verdict.at) } : null,
    unreadable: unreadableOn(node),
  }));
  const report = {
    checks: shown,
    nodes: marked ?? null,
    withoutController: snapshot.withoutController,
    pause: pauseOf(snapshot.pause),
    queue: nodes ? queueOf(nodes) : null,
  };
  return printableJson(report);
}

export const formats = { tree, json };

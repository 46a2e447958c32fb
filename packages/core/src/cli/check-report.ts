import { apiVersionOf } from '../kube/resource.ts';
import type { CheckKind } from '../provider/kind.ts';
import { isReady, type CheckStatus } from '../status/check-status.ts';
import { findCondition, type Condition } from '../status/conditions.ts';
import { keyOf, type ObjectRef } from '../util/object-key.ts';
import { printableJson } from '../util/text.ts';
import { kubernetesYaml } from '../util/yaml.ts';
import { drawTree, toneOf, type Branch, type TreeStyle } from './tree.ts';

export interface CheckResult {
  metadata: ObjectRef;
  spec?: unknown;
  status?: CheckStatus | undefined;
}

const needsPerson = ({ status }: CheckResult) => status?.phase === 'Failed';

export function exitCodeOf(results: readonly CheckResult[]): 0 | 1 | 3 {
  if (results.some(needsPerson)) return 3;
  return results.every(({ status }) => isReady(status)) ? 0 : 1;
}

export function summarizeChecks(results: readonly CheckResult[]): string {
  const ready = results.filter(({ status }) => isReady(status)).length;
  const failed = results.filter(needsPerson).length;
  const total = `${ready} of ${results.length} ready`;
  return failed > 0 ? `${total}, ${failed} ${failed === 1 ? 'needs' : 'need'} a person` : total;
}

/** A check, with a child for each section. `extra` gives further columns, such as an age. */
export function checkBranch(
  kindName: string,
  { metadata, status }: CheckResult,
  extra: (condition: Condition | undefined) => string[] = () => [],
): Branch {
  const ready = findCondition(status?.conditions, 'Ready');
  const sections = status?.conditions?.filter(({ type }) => type !== 'Ready' && type !== 'Stalled');
  return {
    tone: toneOf(ready),
    label: `${kindName} ${keyOf(metadata)}`,
    cells: [status?.phase ?? 'NotChecked', ...extra(ready)],
    children: (sections ?? []).map((condition, index, all) => {
      const isRepeat = all[index - 1]?.message === condition.message;
      return {
        tone: toneOf(condition),
        label: condition.type,
        cells: [condition.reason, ...extra(condition)],
        message: condition.status === 'True' || isRepeat ? undefined : condition.message,
      };
    }),
  };
}

function asList({ name, resource }: CheckKind, results: readonly CheckResult[]): object {
  const head = { apiVersion: apiVersionOf(resource), kind: name };
  const items = results.map(({ metadata, spec, status }) => ({ ...head, metadata, spec, status }));
  return { apiVersion: 'v1', kind: 'List', items };
}

type Format = (kind: CheckKind, results: readonly CheckResult[], style: TreeStyle) => string;

export const reportFormats = {
  tree: (kind, results, style) =>
    drawTree(
      results.map((result) => checkBranch(kind.name, result)),
      style,
    ) + `\n${summarizeChecks(results)}\n`,
  json: (kind, results) => printableJson(asList(kind, results)),
  yaml: (kind, results) => kubernetesYaml(asList(kind, results)),
} satisfies Record<string, Format>;

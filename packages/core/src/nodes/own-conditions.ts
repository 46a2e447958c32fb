import { drainConditionsOf } from './drain/conditions.ts';
import type { Node, NodeCondition } from './node.ts';
import { marksOf } from './notices/marks.ts';

/** Bellwether's conditions on a Node: its marks, those of withdrawn notices too, and its drain's. */
export const ownConditions = (node: Node): NodeCondition[] => [
  ...marksOf(node),
  ...drainConditionsOf(node),
];

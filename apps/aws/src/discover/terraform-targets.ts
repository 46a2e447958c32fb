import type { TerraformState } from '@bellwether/core/provider';
import * as z from 'zod';

const arn = z.string().nullish();
export const blocks = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.array(z.object(shape)).nullish();
const actions = blocks({
  target_group_arn: arn,
  forward: blocks({ target_group: blocks({ arn }) }),
});

const groupsIn = (all: z.infer<typeof actions>) =>
  (all ?? [])
    .flatMap(({ target_group_arn, forward }) => [
      target_group_arn,
      ...(forward ?? []).flatMap(({ target_group }) => target_group ?? []).map((to) => to.arn),
    ])
    .filter(Boolean);

/** Says of a load balancer's ARN whether the state gives each of its target groups a target. */
export function targetsIn(state: TerraformState): (balancer: string) => boolean {
  const ofType = <Shape extends z.ZodRawShape>(type: string, shape: Shape) =>
    state.resources([`aws_lb_${type}`, `aws_alb_${type}`], z.object(shape));
  const scaling = z.object({ min_size: z.int(), target_group_arns: z.array(arn).nullish() });
  const withTargets = new Set([
    ...ofType('target_group_attachment', { target_group_arn: arn }).map(
      (to) => to.target_group_arn,
    ),
    ...state
      .resources(['aws_autoscaling_group'], scaling)
      .flatMap(({ min_size, target_group_arns }) => (min_size > 0 && target_group_arns) || []),
  ]);
  const listeners = ofType('listener', { arn, load_balancer_arn: arn, default_action: actions });
  const rules = ofType('listener_rule', { listener_arn: arn, action: actions });

  return (balancer) => {
    const groups = listeners
      .filter((listener) => listener.load_balancer_arn === balancer)
      .flatMap((listener) => [
        listener.default_action,
        ...rules.filter((rule) => rule.listener_arn === listener.arn).map((rule) => rule.action),
      ])
      .flatMap(groupsIn);
    return groups.length > 0 && groups.every((group) => withTargets.has(group));
  };
}

// DescribeInstanceStatus's scheduled events and filters.
import type { Ec2Instance } from '../cloud.ts';
import { ApiError, listParam } from '../protocol.ts';

export interface InstanceStatusEvent {
  id: string;
  /** Such as `system-reboot`. */
  code: string;
  /** Begins with `[Completed]` or `[Canceled]` once it is over. */
  description: string;
  notBefore: Date;
}

const filters: Record<string, (instance: Ec2Instance) => string[]> = {
  'event.code': ({ events = [] }) => events.map(({ code }) => code),
  'instance-state-name': ({ state }) => [state],
};

/** Takes the filters out of `params`. An instance must match them all, each by any of its values. */
export function filterStatuses(
  params: URLSearchParams,
  instances: ReadonlyMap<string, Ec2Instance>,
): ReadonlyMap<string, Ec2Instance> {
  let matching = instances;
  for (let index = 1; params.has(`Filter.${index}.Name`); index++) {
    const name = params.get(`Filter.${index}.Name`) ?? '';
    const valuesOf = filters[name];
    if (!valuesOf)
      throw new ApiError(400, 'InvalidParameterValue', `The filter '${name}' is invalid`);
    const wanted = listParam(params, `Filter.${index}.Value`);
    params.delete(`Filter.${index}.Name`);
    matching = new Map(
      [...matching].filter(([, one]) => valuesOf(one).some((value) => wanted.includes(value))),
    );
  }
  return matching;
}

export const eventsSetOf = ({ events }: Ec2Instance) =>
  events?.map(({ id, code, description, notBefore }) => ({
    instanceEventId: id,
    code,
    description,
    notBefore: notBefore.toISOString(),
  }));

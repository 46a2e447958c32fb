// Whoever installed the chart has values and no flags, so a message about a flag names both.
import { maxMessageLength } from '../util/text.ts';
import { kebabCase, variableOf, type Flags } from './flags.ts';

/** The part of the chart's values that configures a command. */
export type ChartSection = 'controller' | 'agent' | 'coordinator';

/** The chart sets these by itself, or not at all. */
const withoutValue = [
  'kubeconfig',
  'context',
  'leaderElect',
  'leaderElectNamespace',
  'nodeName',
  'ownPod',
];

const elsewhere: Record<string, string> = {
  maxDraining: 'coordinator.maxDraining',
  maxDrainingPer: 'coordinator.maxDrainingPer',
  window: 'coordinator.windows',
  replacePods: 'coordinator.replacePods',
  outOfService: 'coordinator.outOfService',
  waitForTurn: 'coordinator.enabled',
  notifyUrl: 'notify.secret.name',
  notifySecret: 'notify.secret.signingKey',
  notifyFormat: 'notify.format',
  clusterName: 'notify.clusterName',
};

/** The chart's value for each flag that has one, by the flag's name. */
export function chartValuesOf(
  section: ChartSection | undefined,
  flags: Flags,
): Map<string, string> {
  if (!section) return new Map();
  return new Map(
    Object.entries(flags)
      .filter(([name]) => !withoutValue.includes(name))
      .map(([name, { chartValue = name }]) => [
        name,
        elsewhere[name] ?? `${section}.${chartValue}`,
      ]),
  );
}

/** Gives the function that ends a message with the values of the flags and variables that it names. */
export function chartValueNamer(values: ReadonlyMap<string, string>): (message: string) => string {
  const bySpelling = new Map(
    [...values].flatMap(([name, value]) => [
      [`--${kebabCase(name)}`, value] as const,
      [variableOf(name), value] as const,
    ]),
  );
  return (message) => {
    const words = message.match(/(?<![\w-])(--|BELLWETHER_)[\w-]+/g);
    if (!words) return message;
    const named = [...new Set(words.flatMap((word) => bySpelling.get(word) ?? []))];
    const ending = ` In the Helm chart: ${named.join(', ')}.`;
    if (named.length === 0 || message.endsWith(ending)) return message;
    const whole = message.replace(/\w$/, '$&.') + ending;
    return whole.length > maxMessageLength ? message : whole;
  };
}

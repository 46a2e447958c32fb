import type { Flags, FlagValues } from '@bellwether/core/provider';
import { resourceGroup, subscriptionId } from '../kind.ts';

export const scopeFlags = {
  subscription: {
    help: "the subscription's ID; needed with --tag, and narrows a state",
    value: 'id',
    schema: subscriptionId.optional(),
  },
  resourceGroup: {
    help: 'the resource group; needed with --tag, and narrows a state',
    value: 'name',
    schema: resourceGroup.optional(),
  },
} satisfies Flags;

export type ScopeFlags = FlagValues<typeof scopeFlags>;

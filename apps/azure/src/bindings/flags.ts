import { switchFlag, type Flags } from '@bellwether/core/provider';

export const clusterApiFlags = {
  ownMachinePools: switchFlag(
    "write the status of AzureMachinePools that ask for it; only where the Azure provider's pool controller does not run",
  ),
} satisfies Flags;

import { switchFlag, type Flags } from '@bellwether/core/provider';

export const noticeFlags = {
  acknowledge: switchFlag('once the node is drained, let an event that names it alone start early'),
} satisfies Flags;

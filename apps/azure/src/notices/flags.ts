import { switchFlag, type Flags } from '@bellwether/core/provider';

export const noticeFlags = {
  acknowledge: switchFlag(
    "once the node is drained, let any event that names it alone start early, not only a user's own",
  ),
} satisfies Flags;

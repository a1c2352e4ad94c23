import type { WorkloadKind } from '../kind.ts';
import { judgeServer } from './judge.ts';
import type { ProbeResult } from './probe.ts';
import { requestServers } from './request.ts';
import { startServer } from './start.ts';

/** An MCP server, local or remote. */
export const serverKind: WorkloadKind<ProbeResult> = {
  name: 'server',
  request: requestServers,
  drive: startServer,
  judge: judgeServer,
};

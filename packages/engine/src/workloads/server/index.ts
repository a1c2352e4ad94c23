import type { WorkloadKind } from '../kind.ts';
import { judgeServer } from './judge.ts';
import { type ProbeResult, probeServer } from './probe.ts';
import { requestServers } from './request.ts';

/** An MCP server, local or remote. */
export const serverKind: WorkloadKind<ProbeResult> = {
  name: 'server',
  request: requestServers,
  drive: probeServer,
  judge: judgeServer,
};

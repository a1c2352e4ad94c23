import { isObject, type Snapshot } from '@plugproof/core';
import { readDocument } from '../../document.ts';

/** Browser extensions and web apps have a `manifest.json` too, and extensions a `manifest_version`. */
export function isBundleManifest(tree: Snapshot, file: string): boolean {
  const { value, text = '' } = readDocument(tree, file) ?? {};
  if (!isObject(value)) return /"(?:mcp_config|dxt_version)"/.test(text);
  const { server, manifest_version: version, dxt_version: older } = value;
  if (isObject(server) && (version !== undefined || server.mcp_config !== undefined)) return true;
  return older !== undefined || (typeof version === 'string' && /^0\.\d$/.test(version));
}

/** The name that a DNS query asks for, or undefined if these bytes are something else. */
export function questionOf(packet: Buffer): string | undefined {
  const isQuery = packet.length > 16 && (packet.readUInt16BE(2) & 0xfe4f) === 0 && packet.readUInt32BE(4) === 0x10000;
  if (!isQuery) return undefined;
  const labels: string[] = [];
  for (let at = 12; at < packet.length; ) {
    const length = packet.readUInt8(at++);
    if (length === 0) return labels.join('.').toLowerCase() || undefined;
    if (length > 63) return undefined;
    labels.push(packet.toString('latin1', at, at + length));
    at += length;
  }
  return undefined;
}

const HEADER = 12;
const [TYPE_A, TYPE_AAAA, TYPE_HTTPS] = [1, 28, 65];
const [ANSWER_FLAGS, NO_SUCH_NAME] = [0x8580, 3];
/** Points at the name in the question, and gives four bytes of address that hold for a minute. */
const ADDRESS_RECORD = Buffer.from('c00c000100010000003c0004', 'hex');

export interface Question {
  /** In lower case. */
  readonly name: string;
  /** Where the name ends in the packet. */
  readonly end: number;
}

/** What a DNS query asks for, or undefined if these bytes are something else. */
export function questionOf(packet: Buffer): Question | undefined {
  const isQuery = packet.length > 16 && (packet.readUInt16BE(2) & 0xfe4f) === 0 && packet.readUInt32BE(4) === 0x10000;
  if (!isQuery) return undefined;
  const labels: string[] = [];
  for (let at = HEADER; at < packet.length; ) {
    const length = packet.readUInt8(at++);
    if (length === 0) return labels.length > 0 ? { name: labels.join('.').toLowerCase(), end: at } : undefined;
    if (length > 63) return undefined;
    labels.push(packet.toString('latin1', at, at + length));
    at += length;
  }
  return undefined;
}

/**
 * A name has one IPv4 address and nothing else. A client that wants a service or text record, as MongoDB's does, hears
 * that there is no such name, which is what it would say of a network that is down.
 */
export function answerTo(query: Buffer, { end }: Question, address: string | undefined): Buffer | undefined {
  if (query.length < end + 4) return undefined;
  const type = query.readUInt16BE(end);
  const exists = address !== undefined && [TYPE_A, TYPE_AAAA, TYPE_HTTPS].includes(type);
  const record = exists && type === TYPE_A ? [ADDRESS_RECORD, Buffer.from(address.split('.').map(Number))] : [];
  const answer = Buffer.concat([query.subarray(0, end + 4), ...record]).fill(0, 6, HEADER);
  answer.writeUInt16BE(ANSWER_FLAGS | (exists ? 0 : NO_SUCH_NAME), 2);
  answer.writeUInt16BE(record.length > 0 ? 1 : 0, 6);
  return answer;
}

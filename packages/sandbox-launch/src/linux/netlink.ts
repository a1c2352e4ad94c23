// Orders to the kernel about a sandbox's own network, in hex, as rtnetlink(7) takes them on a little-endian machine.

const [NEW_ADDRESS, NEW_ROUTE, NEW_RULE, DELETE_RULE] = [20, 24, 32, 33];
/** A request that wants an answer, and one that also creates something. */
const [ASK, CREATE] = [0x005, 0x405];
const [LOCAL_TABLE, LOOPBACK, TCP] = [255, 1, 6];
const FAMILIES = { 4: 2, 6: 10 } as const;

const word = (value: number) => [...new Uint8Array(Uint32Array.of(value).buffer)];
const attribute = (type: number, value: readonly number[]) => [
  ...[4 + value.length, 0, type, 0, ...value],
  ...Array<number>(-value.length & 3).fill(0),
];

function order(type: number, flags: number, ...parts: readonly number[][]): string {
  const body = parts.flat();
  const header = [...word(16 + body.length), ...word(type | (flags << 16)), ...word(0), ...word(0)];
  return Buffer.from([...header, ...body]).toString('hex');
}

const familyOf = (address: readonly number[]) => FAMILIES[address.length === 4 ? 4 : 6];

/** `ip address add ADDRESS dev lo nodad`, for an address given as its bytes. */
export function addAddress(address: readonly number[]): string {
  const [LOCAL, NO_DUPLICATE_CHECK] = [2, 2];
  const header = [familyOf(address), address.length * 8, NO_DUPLICATE_CHECK, 0, ...word(LOOPBACK)];
  return order(NEW_ADDRESS, CREATE, header, attribute(LOCAL, address));
}

/** `ip route add local ADDRESS/BITS dev lo`. */
export function localRange(address: readonly number[], bits: number): string {
  const [DESTINATION, DEVICE] = [1, 4];
  const route = [familyOf(address), bits, 0, 0, LOCAL_TABLE, 3, 254, 2, ...word(0)];
  return order(NEW_ROUTE, CREATE, route, attribute(DESTINATION, address), attribute(DEVICE, word(LOOPBACK)));
}

/**
 * Makes every address local for TCP, so that a connection to it is refused by a packet, which can be seen. With no
 * route there is no packet. UDP still finds no route, since its sender would otherwise wait for an answer. That is:
 *
 *     ip rule add pref 1 ipproto tcp lookup local
 *     ip rule add pref 2 lookup local suppress_prefixlength 0
 *     ip rule del pref 0
 *     ip route add local default dev lo
 */
export function localForTcp(version: 4 | 6): string[] {
  const family = FAMILIES[version];
  const [PRIORITY, SUPPRESS_PREFIX, PROTOCOL] = [6, 14, 22];
  const rule = (priority: number) => [
    ...[family, 0, 0, 0, LOCAL_TABLE, 0, 0, 1, ...word(0)],
    ...attribute(PRIORITY, word(priority)),
  ];
  return [
    order(NEW_RULE, CREATE, rule(1), attribute(PROTOCOL, [TCP])),
    order(NEW_RULE, CREATE, rule(2), attribute(SUPPRESS_PREFIX, word(0))),
    order(DELETE_RULE, ASK, rule(0)),
    localRange(Array<number>(version === 4 ? 4 : 16).fill(0), 0),
  ];
}

/** Perl that defines `order`, which sends its arguments in turn until one fails, and says whether all worked. */
export const SEND_ORDERS = `sub order {
  socket my $kernel, 16, 3, 0 or return;
  for (@_) {
    send $kernel, pack('H*', $_), 0 or return;
    recv $kernel, my $answer, 256, 0;
    length $answer >= 20 && unpack('x16 l', $answer) == 0 or return;
  }
  1
}`;

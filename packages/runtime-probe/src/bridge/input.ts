import { Writable } from 'node:stream';
import { LIMITS } from '@plugproof/core';
import { CODES } from '../revisions.ts';
import { LineSplitter } from '../wire/lines.ts';
import { errorReply, type Message, readMessages } from './message.ts';
import type { Output } from './output.ts';

export interface Intake {
  accept(message: Message): void;
  /** Resolves when more may be accepted. */
  room(): Promise<void>;
}

/** The bridge's stdin. A line that is no message cannot be posted, so it is answered here. */
export function inputTo(intake: Intake, output: Output): Writable {
  const refuse = (code: number, message: string, id?: string) => output.write(errorReply(id, { code, message }).bytes);
  const read = (line: Buffer) => {
    const messages = readMessages(line);
    if (!messages && line.toString().trim()) refuse(CODES.parse, 'The line is not JSON');
    for (const message of messages ?? []) {
      if (message.kind === 'invalid') refuse(CODES.invalidRequest, 'The line is not a JSON-RPC message', message.id);
      else intake.accept(message);
    }
  };
  const tooLong = () => refuse(CODES.invalidRequest, `The line is longer than the limit of ${LIMITS.lineBytes} bytes`);
  const lines = new LineSplitter(LIMITS.lineBytes, read, tooLong);
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      lines.push(chunk);
      void Promise.all([intake.room(), output.room()]).then(() => done());
    },
    final(done) {
      read(lines.takeRest());
      done();
    },
  });
}

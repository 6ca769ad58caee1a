import type { Readable } from 'node:stream';
import { LineSplitter } from '#agent/processes';
import { MESSAGE_BYTES, type Requests } from './requests.js';

/** Stands in for an answer that was taken out, so that the SDK does not try to resume a stream that is complete. */
const ANSWERED = '{"jsonrpc":"2.0","id":"taken","result":{}}';

/**
 * Takes the answers to our own requests out of a stream of server-sent events, as text, and gives the SDK the
 * rest. It works on lines, since a parser of whole events would hold one of any size.
 */
export function withoutOurAnswers(
  source: Readable,
  requests: Requests,
  isAnswered: () => boolean,
): ReadableStream {
  let isEnded = false;
  return new ReadableStream<Uint8Array>({
    start(stream): void {
      const emit = (text: string): void => stream.enqueue(Buffer.from(text));
      let data: string[] = [];
      let size = 0;
      let isMessage = true;
      const endEvent = (): void => {
        const text = data.join('\n');
        const others: string[] = [];
        if (size > MESSAGE_BYTES) requests.receiveOverlong(data[0] ?? '', text.slice(-1024));
        else if (isMessage && text) requests.receive(text, (message) => others.push(message));
        else if (data.length > 0) others.push(text);
        if (isAnswered()) others.push(ANSWERED);
        // An event with no data still carries the id to resume from.
        if (others.length === 0) others.push('');
        emit(others.map((message) => `data: ${message.replaceAll('\n', '\ndata: ')}\n\n`).join(''));
        [data, size, isMessage] = [[], 0, true];
      };
      const onLine = (whole: string): void => {
        const line = whole.endsWith('\r') ? whole.slice(0, -1) : whole;
        const [prefix = '', field] = /^\uFEFF?(\w+): ?/.exec(line) ?? [];
        if (line === '') endEvent();
        else if (field === 'data') {
          // Past the limit, only the start and the newest lines are kept.
          if ((size += line.length) > MESSAGE_BYTES && data.length > 8)
            data = [data.slice(0, 4).join(''), ...data.slice(-4)];
          data.push(line.slice(prefix.length));
        } else if (field) {
          if (field === 'event') isMessage = line.slice(prefix.length) === 'message';
          emit(`${line}\n`);
        }
      };
      const onOverlong = (start: string, end: string): void => {
        data.push(start.replace(/^data: ?/, ''), end);
        size = Infinity;
      };
      const lines = new LineSplitter(MESSAGE_BYTES, { onLine, onOverlong });
      source.on('data', (chunk: Buffer) => isEnded || lines.add(chunk));
      // A stream that breaks looks like one that ends: what was queued is still read, and the SDK resumes either.
      source.on('error', () => undefined);
      source.on('close', () => {
        if (!isEnded) stream.close();
        isEnded = true;
      });
    },
    cancel(): void {
      isEnded = true;
      source.destroy();
    },
  });
}

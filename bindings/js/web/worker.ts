// The worker that transpiles for the asynchronous modes. Its first message is the module, and the rest are questions.
import { type Exports, instantiate } from './instantiate';

let module: WebAssembly.Module;
let instance: Exports | undefined;

function answerTo(question: Uint8Array): Uint8Array | undefined {
  try {
    const { memory, message_of_size, answer_message } = (instance ??= instantiate(module));
    const messageOf = (size: number): Uint8Array => {
      const address = message_of_size(size);
      return new Uint8Array(memory.buffer, address, size);
    };
    messageOf(question.length).set(question);
    return messageOf(answer_message()).slice();
  } catch {
    // A worker has less stack than a page, so the page may yet succeed. If it does not, it reports the cause.
    return (instance = undefined);
  }
}

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Uint8Array>): void => {
  if (data instanceof Uint8Array) postMessage(answerTo(data));
  else module = data;
};

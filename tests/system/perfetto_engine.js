// node perfetto_engine.js FOLDER: runs Perfetto's trace processor, which FOLDER holds as the web
// worker of Perfetto's viewer. Its RPC requests come from stdin, and its replies go to stdout.

const fs = require('fs');
const path = require('path');
const vm = require('vm');

const folder = process.argv[2];
const stdin = 0;  // process.stdin would make the descriptor non-blocking

/** The worker loads its WebAssembly with a synchronous request, which here reads a file. */
class FileRequest {
  open(method, name) {
    this.name = name;
  }
  send() {
    this.response = fs.readFileSync(path.join(folder, this.name));
  }
}

/** What the worker expects of a browser. */
const worker = {
  WebAssembly,
  TypeError,
  RangeError,
  Uint8Array,
  TextDecoder,
  TextEncoder,
  URL,
  performance,
  setTimeout,
  clearTimeout,
  console: new console.Console(process.stderr),
  crypto: require('crypto').webcrypto,
  location: {href: 'worker'},
  navigator: {},
  importScripts() {},
  WorkerGlobalScope: class {},
  XMLHttpRequest: FileRequest,
};
worker.self = worker;
vm.runInNewContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'), worker);

// Node would print the failing line with an error, and the worker's lines are very long.
process.on('uncaughtException', error => {
  console.error(String(error));
  process.exit(1);
});

// The worker is ready once it has nothing left to do.
process.once('beforeExit', () => {
  const port = {postMessage: reply => process.stdout.write(Buffer.from(reply))};
  worker.onmessage({data: port});
  port.onmessage({data: new Uint8Array(fs.readFileSync(stdin))});
});

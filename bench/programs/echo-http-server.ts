// The echo server over Streamable HTTP (/mcp) and, for one client, over HTTP+SSE (/sse). Any other path is a page.
import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { answerTo } from './echo-answers.js';

let stream: ServerResponse | undefined;

createServer((request, response) => {
  const { method, url = '' } = request;
  if (method === 'POST') {
    void text(request).then((body) => {
      const answer = answerTo(body);
      if (answer && url === '/mcp') response.setHeader('content-type', 'application/json').end(answer);
      else {
        response.writeHead(202).end();
        if (answer) stream?.write(`event: message\ndata: ${answer}\n\n`);
      }
    });
  } else if (url === '/sse') {
    stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
    stream.write('event: endpoint\ndata: /messages\n\n');
  } else if (url === '/mcp') response.writeHead(405).end();
  else response.setHeader('content-type', 'text/html').end('<title>Echo page</title><p>Some text.</p>');
}).listen(Number(process.argv[2]), '127.0.0.1');

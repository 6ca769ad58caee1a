// The stdio MCP server behind Gatehouse, each peer and the floor.
import { createInterface } from 'node:readline';
import { answerTo } from './echo-answers.js';

createInterface({ input: process.stdin }).on('line', (line) => {
  const answer = answerTo(line);
  if (answer) process.stdout.write(`${answer}\n`);
});

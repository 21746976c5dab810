// A model's HTTP API on loopback, for the manual's examples, which name real models.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** The model runs this with the tool that has a shell. Its output is not in its text, so only a shell can give it. */
const command = 'echo $((6 * 7)) from the workspace | tee answer.txt';
const output = '42 from the workspace';
export const success = 'The command worked.';

const callId = 'call_of_the_fake_model';

type Turn = { tool: string; input: object } | { text: string };

function nextTurn(body: string): Turn {
  if (body.includes(output)) return { text: success };
  if (body.includes(callId))
    return { text: `The command failed: ${body.slice(body.lastIndexOf(callId)).slice(0, 500)}` };
  const tools: { name?: string }[] = JSON.parse(body).tools ?? [];
  const tool = tools
    .map(({ name }) => name ?? '')
    .find((name) => /(^|_)(bash|exec_command|execute_command)$/.test(name));
  if (!tool) return { text: `No tool has a shell: ${JSON.stringify(tools.map(({ name }) => name))}` };
  return { tool, input: tool === 'exec_command' ? { cmd: command, yield_time_ms: 60_000 } : { command } };
}

function sendJson(response: ServerResponse, value: object) {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function answerAsAnthropic(response: ServerResponse, turn: Turn, streamed: boolean) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${crypto.randomUUID()}`, type: 'message', role: 'assistant', model: 'fake', usage };
  const block =
    'text' in turn ? { type: 'text', ...turn } : { type: 'tool_use', id: callId, name: turn.tool, input: turn.input };
  const ending = { stop_reason: 'text' in turn ? 'end_turn' : 'tool_use' };
  if (!streamed) {
    sendJson(response, { ...message, ...ending, content: [block] });
    return;
  }
  const empty = 'text' in turn ? { text: '' } : { input: {} };
  const delta =
    'text' in turn
      ? { type: 'text_delta', ...turn }
      : { type: 'input_json_delta', partial_json: JSON.stringify(turn.input) };
  const events = [
    { type: 'message_start', message: { ...message, content: [] } },
    { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: ending, usage },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

function answerAsOpenAI(response: ServerResponse, turn: Turn, body: string) {
  let item: object;
  if ('tool' in turn) {
    item = { type: 'function_call', call_id: callId, name: turn.tool, arguments: JSON.stringify(turn.input) };
  } else if (body.includes('{"type":"shell"') && !body.includes(callId)) {
    item = { type: 'shell_call', call_id: callId, action: { commands: [command] } };
  } else {
    item = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: turn.text }] };
  }
  sendJson(response, { id: 'response', status: 'completed', output: [{ id: 'item', status: 'completed', ...item }] });
}

function answerAsGateway(response: ServerResponse, turn: Turn) {
  const part =
    'text' in turn
      ? { type: 'text', ...turn }
      : { type: 'tool-call', toolCallId: callId, toolName: turn.tool, input: JSON.stringify(turn.input) };
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  sendJson(response, { content: [part], finishReason: { unified: 'text' in turn ? 'stop' : 'tool-calls' }, usage });
}

export async function startFakeApi() {
  let turns = 0;
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const route = /\/(messages|responses|language-model)(\?|$)/.exec(request.url ?? '')?.[1];
    if (!route) {
      response.writeHead(404).end();
      return;
    }
    turns++;
    const turn = nextTurn(body);
    if (route === 'messages') answerAsAnthropic(response, turn, JSON.parse(body).stream === true);
    if (route === 'responses') answerAsOpenAI(response, turn, body);
    if (route === 'language-model') answerAsGateway(response, turn);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    turns: () => turns,
    close: () => server.close().closeAllConnections(),
    /** Sends a program's calls here. It is also named as the proxy, and so refuses what a program sends elsewhere. */
    env: {
      FAKE_MODEL_URL: url,
      ANTHROPIC_BASE_URL: url,
      HTTP_PROXY: url,
      HTTPS_PROXY: url,
      NO_PROXY: '127.0.0.1',
      ANTHROPIC_API_KEY: 'fake',
      OPENAI_API_KEY: 'fake',
      AI_GATEWAY_API_KEY: 'fake',
    },
  };
}

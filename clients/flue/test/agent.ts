// A Flue application whose model makes the tool calls of a Plan, given as the argument. It prints their results.
import { type ComputerfsOptions, computerfsSandbox } from '@computerfs/flue';
import { fauxAssistantMessage, fauxProvider, fauxToolCall, type ToolCall } from '@earendil-works/pi-ai';
import { init, useModel, useSandbox } from '@flue/runtime';
import { start } from '@flue/runtime/node';

export interface Plan {
  options: ComputerfsOptions;
  id: string;
  calls: [tool: string, parameters: ToolCall['arguments']][];
}

const plan = JSON.parse(process.argv[2] ?? '') as Plan;
const faux = fauxProvider();
const model = faux.getModel();

function Coder() {
  useModel(`${model.provider}/${model.id}`);
  useSandbox(computerfsSandbox(plan.options));
  return 'Work in the workspace.';
}

faux.setResponses([
  ...plan.calls.map((call) => fauxAssistantMessage(fauxToolCall(...call), { stopReason: 'toolUse' })),
  ({ messages }) => {
    const results = messages.filter((message) => message.role === 'toolResult');
    const texts = results.map(
      ({ isError, content }) =>
        (isError ? 'error: ' : '') + content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    );
    return fauxAssistantMessage(JSON.stringify(texts));
  },
]);

const flue = await start({ agents: [Coder], providers: [faux.provider] });
const agent = init(Coder, { id: plan.id });
const reply = await agent.read(await agent.dispatch('Go on.'));
await flue.stop();
console.log(reply.text);

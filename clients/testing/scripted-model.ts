/** A tool call for a fake model to make, and what its result must match. */
export type Step = [tool: string, input: Record<string, unknown>, result: RegExp];

interface Message {
  role: string;
  content: string | { type: string; output?: unknown }[];
}

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/**
 * The doGenerate of a model in the AI SDK's form, which Mastra takes too. It makes each call in turn,
 * and then answers with the results that it was shown, as a JSON list.
 */
export function scriptedAnswers(steps: Step[]) {
  return async ({ prompt }: { prompt: Message[] }) => {
    const parts = prompt.flatMap(({ content }) => (typeof content === 'string' ? [] : content));
    const results = parts.filter(({ type }) => type === 'tool-result').map(({ output }) => JSON.stringify(output));
    const step = steps[results.length];
    const content = step
      ? { type: 'tool-call', toolCallId: `call${results.length}`, toolName: step[0], input: JSON.stringify(step[1]) }
      : { type: 'text', text: JSON.stringify(results) };
    return { content: [content], finishReason: { unified: step ? 'tool-calls' : 'stop' }, usage, warnings: [] };
  };
}

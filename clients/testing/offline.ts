// Every test's process loads this first. It turns off the frameworks' exporters, and keeps fetch to loopback.
Object.assign(process.env, {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DO_NOT_TRACK: '1',
  MASTRA_TELEMETRY_DISABLED: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  OTEL_SDK_DISABLED: 'true',
});

const modelHosts = ['api.anthropic.com', 'api.openai.com', 'ai-gateway.vercel.sh'];
const realFetch = globalThis.fetch;

/** With $FAKE_MODEL_URL, what is meant for a model's API goes there instead. */
globalThis.fetch = async (input, init) => {
  const url = new URL(input instanceof Request ? input.url : input);
  if (url.hostname === '127.0.0.1' || url.protocol === 'data:') return realFetch(input, init);
  const fake = process.env.FAKE_MODEL_URL;
  if (!fake || !modelHosts.includes(url.hostname)) {
    process.exitCode = 1;
    throw new Error(`a test tried to reach ${url.host}`);
  }
  const request = new Request(input, init);
  const { method, headers, signal } = request;
  return realFetch(fake + url.pathname, { method, headers, signal, body: await request.text() });
};

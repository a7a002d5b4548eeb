// Calls reflect through an official TypeScript client, and prints the result:
//
//   node typescript.mjs v1|legacy|VERSION ARGUMENTS_JSON URL|COMMAND
//
// Its sampling handler is the Chat Completions endpoint at OPENAI_BASE_URL. Without one, it offers no sampling.
const [mode, args, server] = process.argv.slice(2);
const endpoint = process.env.OPENAI_BASE_URL;
const info = { name: "typescript-client", version: "1" };
const capabilities = endpoint ? { sampling: {} } : {};

async function sample({ params }) {
  const messages = [
    { role: "system", content: params.systemPrompt },
    ...params.messages.map(({ role, content }) => ({ role, content: content.text })),
  ];
  const response = await fetch(`${endpoint}/chat/completions`, {
    method: "POST",
    body: JSON.stringify({ model: "smollm2", messages, max_tokens: params.maxTokens, temperature: params.temperature }),
  });
  const { model, choices } = await response.json();
  const stopReason = choices[0].finish_reason === "length" ? "maxTokens" : "endTurn";
  return { role: "assistant", model, stopReason, content: { type: "text", text: choices[0].message.content } };
}

async function load() {
  if (mode !== "v1") {
    return {
      ...(await import("@modelcontextprotocol/client")),
      ...(await import("@modelcontextprotocol/client/stdio")),
      samplingMethod: "sampling/createMessage",
    };
  }
  return {
    ...(await import("@modelcontextprotocol/sdk/client/index.js")),
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    samplingMethod: (await import("@modelcontextprotocol/sdk/types.js")).CreateMessageRequestSchema,
  };
}

const sdk = await load();
const client = new sdk.Client(info, { capabilities, versionNegotiation: { mode: mode === "legacy" ? mode : { pin: mode } } });
if (endpoint) client.setRequestHandler(sdk.samplingMethod, sample);
await client.connect(
  server.startsWith("http://")
    ? new sdk.StreamableHTTPClientTransport(new URL(server))
    : new sdk.StdioClientTransport({ command: server, env: process.env }),
);
await client.listTools();
const call = { name: "reflect", arguments: JSON.parse(args) };
const options = { timeout: 3_600_000, onprogress: () => {} };
const result = await (mode === "v1" ? client.callTool(call, undefined, options) : client.callTool(call, options));
console.log(result.content[0].text);
await client.close();

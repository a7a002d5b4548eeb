"""Calls reflect through the official Python client, and prints the result:

    python python.py legacy|VERSION ARGUMENTS_JSON URL|COMMAND

Its sampling handler is the Chat Completions endpoint at OPENAI_BASE_URL.
"""

import asyncio
import json
import os
import sys
import urllib.request

from mcp import Client, StdioServerParameters, types


def complete(body):
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(url, json.dumps(body).encode()) as response:
        return json.load(response)


async def sample(_context, params):
    messages = [{"role": "system", "content": params.system_prompt}]
    messages += [{"role": m.role, "content": m.content.text} for m in params.messages]
    reply = await asyncio.to_thread(complete, {"messages": messages, "temperature": params.temperature})
    content = types.TextContent(type="text", text=reply["choices"][0]["message"]["content"])
    return types.CreateMessageResult(role="assistant", model=reply["model"], content=content)


async def main(mode, arguments, server):
    if not server.startswith("http://"):
        server = StdioServerParameters(command=server)
    async with Client(server, mode=mode, sampling_callback=sample) as client:
        await client.list_tools()
        result = await client.call_tool("reflect", json.loads(arguments))
        print(result.content[0].text)


asyncio.run(main(*sys.argv[1:]))

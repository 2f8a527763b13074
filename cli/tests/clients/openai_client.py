"""Uses `throwline serve` through OpenAI's own library. Arguments: the base URL, the token and the model's name."""

import sys
from concurrent.futures import ThreadPoolExecutor

import openai

url, token, model = sys.argv[1:]
client = openai.OpenAI(base_url=url, api_key=token)
assert [listed.id for listed in client.models.list()] == [model]

turns = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "My name is Zoë."},
    {"role": "assistant", "content": "Hello."},
    {"role": "user", "content": [{"type": "text", "text": "What is my name?"}]},
]


def chat(**options):
    return client.chat.completions.create(model=model, messages=turns, max_tokens=24, **options)


def texts(answer):
    return [choice.message.content for choice in answer.choices]


assert "Zoë" in texts(chat(temperature=0))[0]

alone = [chat(n=3, seed=seed) for seed in range(4)]
assert len({tuple(texts(answer)) for answer in alone}) > 1
with ThreadPoolExecutor(4) as pool:
    assert list(pool.map(lambda seed: texts(chat(n=3, seed=seed)), range(4))) == [texts(answer) for answer in alone]

*chunks, last = chat(n=3, seed=0, stream=True, stream_options={"include_usage": True})
streamed, endings = ["", "", ""], [None, None, None]
for chunk in chunks:
    [choice] = chunk.choices
    streamed[choice.index] += choice.delta.content
    endings[choice.index] = choice.finish_reason
assert streamed == texts(alone[0]) and len(chunks) > 6
assert endings == [choice.finish_reason for choice in alone[0].choices]
assert last.usage == alone[0].usage and last.usage.total_tokens > last.usage.prompt_tokens > 20

counting = {"model": model, "prompt": "1, 2, 3, 4,", "temperature": 0}
cut = client.completions.create(**counting, max_tokens=6)
assert (cut.choices[0].text, cut.choices[0].finish_reason, cut.usage.completion_tokens) == (" 5, 6,", "length", 6)
stopped = list(client.completions.create(**counting, stop=[", 7"], stream=True))
assert "".join(chunk.choices[0].text for chunk in stopped) == " 5, 6"
assert stopped[-1].choices[0].finish_reason == "stop"

try:
    openai.OpenAI(base_url=url, api_key="wrong").models.list()
except openai.AuthenticationError as error:
    assert error.code == "unauthorized"
else:
    sys.exit("a wrong token was accepted")

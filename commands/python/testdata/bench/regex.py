import re

line = re.compile(r"(\S+) (GET|POST) (\S+) (\d{3}) (\d+)ms")
log = [f"2024-03-05T10:00:{i % 60:02} GET /api/items/{i} {200 + i % 3 * 100} {i % 97}ms" for i in range(10000)]
print(sum(int(m[5]) for m in map(line.match, log) if m[4] == "200"))

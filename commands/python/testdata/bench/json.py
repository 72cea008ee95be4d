import json

rows = [{"id": i, "name": f"user{i}", "tags": ["a", "b"], "score": i * 1.5} for i in range(5000)]
print(sum(row["score"] for row in json.loads(json.dumps(rows, indent=2))))

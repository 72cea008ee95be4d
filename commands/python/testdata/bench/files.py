import hashlib
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as name:
    for i in range(200):
        Path(name, f"{i}.txt").write_text(f"line {i}\n" * 100)
    print(len({hashlib.sha256(path.read_bytes()).hexdigest() for path in Path(name).rglob("*.txt")}))

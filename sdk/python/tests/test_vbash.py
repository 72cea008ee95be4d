import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from vbash import ApplyError, AsyncSandbox, Change, Limits, Mount, Output, ProcessDied, Sandbox, VbashError


def test_exec_and_files():
    with Sandbox(files={"a": "é\n", "/b": b"\xff\x00"}, env={"A": "1"}) as box:
        result = box.exec('cat a -; echo "$A $B $1" >&2; exit 3', stdin="in", env={"B": "2"}, args=["$(no)"])
        assert (result.stdout, result.stderr, result.exit_code) == ("é\nin", "1 2 $(no)\n", 3)
        assert box.exec("cat /b").stdout_bytes == box.read_bytes("/b") == b"\xff\x00"
        big = bytes(range(256)) * 8000
        box.write_file("d/big", big)
        assert box.read_bytes("d/big") == big
        with pytest.raises(FileNotFoundError, match="/home/user/none"):
            box.read_file("none")
    with pytest.raises(VbashError, match="closed"):
        box.exec(":")


def test_limits_are_results():
    box = Sandbox(limits=Limits(steps=100, file_bytes=1000))
    assert box.exec("while :; do :; done").stopped == "steps"
    assert box.exec("seq 1000 >f").stopped == "fileBytes"
    assert box.exec("sleep 600", timeout=0.0001).exit_code == 124


def test_streaming_and_stopping():
    shell, seen = Sandbox().shell(), []
    assert shell.exec(r"printf '\xc3'; printf '\xa9'", on_stdout=seen.append).stdout == "".join(seen) == "é"
    with pytest.raises(ZeroDivisionError):
        shell.exec("echo; sleep 600", timeout=-1, on_stdout=lambda _: 1 / 0)
    assert shell.exec("echo free").stdout == "free\n"


def test_host_commands_and_lazy_files():
    loads = []
    box = Sandbox(files={"lazy": lambda: loads.append(1) or "late\n", "broken": lambda: 1 / 0})
    assert box.exec("ls").stdout == "broken\nlazy\n" and not loads

    @box.command
    def upper(call):
        return call.stdin.upper()

    @box.command("show-file")
    def show(call):
        """Print a file."""
        return Output(call.sandbox.read_bytes(call.args[0]), "warned\n", 2)

    assert box.exec("cat lazy lazy | upper | upper; cat broken").stdout == "LATE\nLATE\n" and loads == [1]
    fork = box.fork()
    fork.write_file("f", "in the fork\n")
    assert fork.exec("echo 1 | while read; do show-file f 2>&1; echo $?; done").stdout == "in the fork\nwarned\n2\n"
    assert box.exec("show-file f").stderr.startswith("show-file: [Errno 2]")
    assert "Also show-file: Print a file." in box.tools("anthropic")[0]["description"]


def test_transactions_and_snapshots():
    shell = Sandbox().shell()
    shell.exec("x=1; echo old >f")
    with pytest.raises(KeyError), shell.transaction() as start:
        shell.exec("x=2; echo new >f")
        assert shell.changes(start) == [Change("/home/user/f", "modified")]
        assert shell.diff(start).endswith("-old\n+new\n")
        raise KeyError
    assert shell.changes(shell.checkpoint()) == []
    restored = Sandbox().shell()
    restored.load(shell.save())
    assert restored.exec("echo $x; cat f").stdout == "1\nold\n"


def test_apply(tmp_path):
    box = Sandbox(mounts=[Mount(tmp_path, "/p")], cwd="/p")
    box.exec("echo ours >f")
    (tmp_path / "f").write_text("theirs")
    with pytest.raises(ApplyError) as caught:
        box.apply()
    assert list(caught.value.conflicts) == ["/f"] and "+ours" in box.pending()
    assert box.apply(force=True) == [Change("/f", "created")]
    assert (tmp_path / "f").read_text() == "ours\n" and box.pending() == ""


def test_tools():
    box = Sandbox(files={"p.png": b"\x89PNG\r\n\x1a\n"})
    anthropic, chat, responses = (box.tools(api)[0] for api in ("anthropic", "openai", "openai-responses"))
    assert anthropic["name"] == chat["function"]["name"] == responses["name"] == "bash"
    assert anthropic["input_schema"] == chat["function"]["parameters"] == responses["parameters"]
    box.call_tool("bash", {"command": "x=1"})
    message = box.call_tool("bash", json.dumps({"command": "echo $x"})).for_openai("id")
    assert message == {"role": "tool", "tool_call_id": "id", "content": "1\n"}
    assert box.call_tool("bash", "{not json").is_error and box.call_tool("other", {}).is_error
    block = box.call_tool("read_file", {"path": "p.png"}).for_anthropic("id")
    assert block["content"][1]["source"] == {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo="}


def test_threads():
    box = Sandbox()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: int(box.exec(f"echo {n}").stdout), range(100))) == list(range(100))


def test_asyncio():
    async def main():
        async with AsyncSandbox(files={"lazy": lambda: asyncio.sleep(0, "late\n")}) as box:
            both = asyncio.Barrier(2)

            @box.command
            async def meet(call):
                await both.wait()
                return call.stdin

            @box.command
            async def ignore(call):
                return call.args[0]

            results = await asyncio.gather(box.exec("meet <lazy"), box.exec("echo b | meet"))
            assert [each.stdout for each in results] == ["late\n", "b\n"]
            shell = await (await box.fork()).shell()
            assert (await shell.exec("seq 3 | while read n; do ignore $n; done")).stdout == "123"
            started = asyncio.Event()

            async def work():
                async with shell.transaction():
                    await shell.exec("x=1; echo; sleep 600", timeout=-1, on_stdout=lambda _: started.set())

            task = asyncio.create_task(work())
            await started.wait()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert (await shell.exec("echo [$x]")).stdout == "[]\n"

    asyncio.run(main())


def test_the_child_dies():
    box = Sandbox()
    with pytest.raises(ProcessDied, match="ended with status -9"):
        box.exec("echo; sleep 600", on_stdout=lambda _: box._connection._child.kill())
    with pytest.raises(ProcessDied):
        box.exec(":")
    box.close()
    assert Sandbox().exec("echo again").stdout == "again\n"


def run(source, **env):
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent / "src"), **env}
    return subprocess.run(
        [sys.executable, "-c", "import os, vbash\n" + source], env=env, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("ending", ["", "box.exec('echo; sleep 600', on_stdout=lambda _: os.kill(os.getpid(), 9))"])
def test_the_child_neither_holds_its_parent_nor_outlives_it(ending):
    start = "box = vbash.Sandbox().shell(); box.exec('sleep 600 &'); print(box._connection._child.pid, flush=True)\n"
    ran = run(start + ending)
    assert (ran.returncode, ran.stderr) == (-signal.SIGKILL if ending else 0, "")
    stat = Path(f"/proc/{int(ran.stdout)}/stat")
    try:
        while stat.read_text().split()[2] != "Z":
            time.sleep(0.02)
    except OSError:
        pass  # It has been reaped.


def test_a_forked_program_gets_a_process_of_its_own():
    ran = run(
        "box = vbash.Sandbox()\n"
        "if os.fork() == 0:\n"
        "    print(vbash.Sandbox().exec('echo child').stdout, end='')\n"
        "else:\n"
        "    os.wait(); print(box.exec('echo parent').stdout, end='')"
    )
    assert ran.stdout == "child\nparent\n"


def test_with_no_program_it_says_how_to_get_one():
    assert "go install" in run("vbash.Sandbox()", VBASH_BIN="", PATH="").stderr
    assert "VBASH_BIN (/none)" in run("vbash.Sandbox()", VBASH_BIN="/none").stderr

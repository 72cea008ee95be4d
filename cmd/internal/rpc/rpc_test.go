package rpc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/commands"
)

// converse follows a transcript. A line that starts with ">" is sent, and one that starts
// with "<" must be part of the server's next message.
func converse(t *testing.T, transcript string) {
	t.Helper()
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	done := make(chan error)
	go func() {
		none := func(context.Context, Extras) ([]commands.Command, error) { return nil, nil }
		done <- Serve(fromClient, toClient, Options{Version: "test", Commands: none, MaxMessage: 2000})
	}()
	replies := bufio.NewScanner(fromServer)
	for line := range strings.Lines(strings.TrimSpace(transcript)) {
		direction, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if direction == ">" {
			fmt.Fprintln(toServer, strings.Replace(text, `{"id"`, `{"jsonrpc":"2.0","id"`, 1))
		} else if !replies.Scan() || !strings.Contains(replies.Text(), text) {
			t.Fatalf("got %s\nwant %s", replies.Text(), text)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, fromServer) }()
	_ = toServer.Close()
	if err := <-done; err != nil {
		t.Error(err)
	}
	_ = toClient.Close()
}

// What version 1 answers to these requests never changes.
func TestVersion1(t *testing.T) {
	converse(t, `
		> {"id":1,"method":"hello"}
		< {"jsonrpc":"2.0","id":1,"result":{"maxMessage":2000,"protocol":1,"version":"test"}}
		> {"id":2,"method":"create","params":{"cwd":"/w","files":{"/w/a":{"data":{"base64":"/w=="}},"/w/l":{"lazy":true}},"commands":[{"name":"up"}]}}
		< "result":{"id":1}
		> {"id":3,"method":"exec","params":{"target":1,"script":"cat a; echo $1 >&2; exit 3","args":["é"]}}
		< "result":{"stdout":{"base64":"/w=="},"stderr":"é\n","exitCode":3}
		> {"id":4,"method":"exec","params":{"target":1,"script":"up x <l","stream":true}}
		< "id":1,"method":"lazyFile","params":{"path":"/w/l","sandbox":1}
		> {"id":1,"result":"text"}
		< "id":2,"method":"command","params":{"args":["x"],"call":2,"cwd":"/w",
		> {"id":5,"method":"stdin","params":{"call":2}}
		< "id":5,"result":"text"
		> {"id":2,"result":{"stdout":"TEXT","exitCode":1}}
		< "method":"output","params":{"data":"TEXT","request":4,"stream":"stdout"}
		< "id":4,"result":{"stdout":"","stderr":"","exitCode":1}
		> {"id":6,"method":"checkpoint","params":{"target":1}}
		< "result":{"id":3}
		> {"id":7,"method":"writeFile","params":{"target":1,"path":"b","data":"new"}}
		< "result":null
		> {"id":8,"method":"changes","params":{"target":1,"checkpoint":3}}
		< "result":[{"path":"/w/b","kind":"created"}]
		> {"id":9,"method":"rollback","params":{"target":1,"checkpoint":3}}
		< "result":null
		> {"id":10,"method":"readFile","params":{"target":1,"path":"b"}}
		< "error":{"code":1,"message":"/w/b: No such file or directory","data":{"kind":"ENOENT"}}
		> {"id":11,"method":"release","params":{"id":1}}
		< "result":null
		> {"id":12,"method":"exec","params":{"target":1,"script":""}}
		< "code":-32602`)
}

func TestBadMessagesGetErrorsAndTheRestGoOn(t *testing.T) {
	long := strings.Repeat("x", 200_000)
	converse(t, `
		> not json
		< "id":null,"error":{"code":-32700
		> {"id":1,"method":"create","params":{"comands":[]}}
		< unknown field \"comands\"
		> {"id":2,"method":"create","params":{"files":{"/f":{"data":{}}}}}
		< "id":2,"error":{"code":-32602
		> {"id":3,"method":"explode"}
		< "id":3,"error":{"code":-32601
		> {"id":"four","method":"hello","params":{"x":"`+long+`"}}
		< "id":"four","error":{"code":-32600,"message":"a message of 200064 bytes is over the limit of 2000"
		> `+long+`
		< "id":null,"error":{"code":-32600
		> {"id":5,"method":"create","params":{"commands":[{"name":"big"}]}}
		< "result":{"id":1}
		> {"id":6,"method":"exec","params":{"target":1,"script":"big"}}
		< "method":"command"
		> {"id":1,"result":{"stdout":"`+long+`"}}
		< "stderr":"big: a message of 200047 bytes is over the limit of 2000\n","exitCode":1`)
}

func TestCancelling(t *testing.T) {
	converse(t, `
		> {"id":1,"method":"create"}
		< "result":{"id":1}
		> {"id":2,"method":"exec","params":{"target":1,"script":"echo started; sleep 600","stream":true}}
		< "data":"started\n"
		> {"jsonrpc":"2.0","method":"cancel","params":{"request":2}}
		< "exitCode":130,"stopped":"cancelled"
		> {"id":3,"method":"exec","params":{"target":1,"script":"sleep 600","timeoutMs":1}}
		< "exitCode":124,"stopped":"timeout"
		> {"id":4,"method":"exec","params":{"target":1,"script":"echo the end of the input stops this; sleep 600","stream":true,"timeoutMs":-1}}
		< "method":"output"`)
}

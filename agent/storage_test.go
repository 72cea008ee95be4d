package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
)

func TestLargeFilesAreStored(t *testing.T) {
	t.Parallel()
	cfg := agent.Config{}
	cfg.Limits.Timeout = 3 * time.Minute
	h := start(t, cfg, shell)
	sum := h.ask("head -c 130M /dev/urandom >big; cksum big", "big").Text
	h.restart()
	h.ask("cksum big", sum)
}

func (h *harness) databaseBytes() int64 {
	check(h.t, h.Close())
	info, err := os.Stat(filepath.Join(h.cfg.DataDir, "agent.db"))
	check(h.t, err)
	h.with(agent.New)
	return info.Size()
}

func TestOldVersionsOfAFileAreDropped(t *testing.T) {
	t.Parallel()
	const size = 2 << 20
	h := start(t, agent.Config{}, shell)
	h.ask(fmt.Sprint("{ echo 0; head -c ", size, " /dev/urandom; } >f"), "")
	for i := range 8 {
		h.ask(fmt.Sprintf("sed -i 1s/.*/%d/ f", i+1), "")
	}
	if got := h.databaseBytes(); got > 3*size {
		t.Errorf("the database has %d bytes", got)
	}
	h.ask("head -1 f; rm f", "8")
	if got := h.databaseBytes(); got > size/2 {
		t.Errorf("without the file, the database has %d bytes", got)
	}
}

func TestAFailedSaveIsToldAndUndone(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{Logger: slog.New(slog.DiscardHandler)}, shell)
	h.ask("echo old >f", "")
	h.sql("CREATE TRIGGER no_room BEFORE INSERT ON agent_snapshots BEGIN SELECT RAISE(ABORT, 'the disk is full'); END")
	contains(t, h.ask("echo new >f; echo ran", "the disk is full").Text, "The call ran", "ran\n")
	h.sql("DROP TRIGGER no_room")
	h.ask("cat f", "old")
	equal(t, h.texts(agent.EventRetry))
}

func TestListingAndDeleting(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		h := start(t, cfg, shell)
		for i := range 3 {
			h.conversation = ""
			h.ask(fmt.Sprintf("echo\n  %d", i), "")
			time.Sleep(2 * time.Millisecond) // The order goes by the millisecond.
		}
		base := h.serve("") + "/v1/conversations"
		h.fetch("POST "+base, "", 201) // One with no message is not listed.
		titles := func() (all []string) {
			for cursor := ""; ; {
				var page struct {
					Conversations []agent.Conversation
					Next          string
				}
				check(t, json.Unmarshal([]byte(h.fetch("GET "+base+"?limit=2&cursor="+cursor, "", 200)), &page))
				for _, c := range page.Conversations {
					all = append(all, c.Title)
				}
				if cursor = page.Next; cursor == "" {
					return all
				}
			}
		}
		equal(t, titles(), "echo 2", "echo 1", "echo 0")
		h.fetch("GET "+base+"?limit=0", "", 400)
		h.fetch("GET "+base+"?cursor=x", "", 400)

		h.send("sleep 3000")
		h.fetch("DELETE "+base+"/"+h.conversation, "", 204)
		h.fetch("DELETE "+base+"/"+h.conversation, "", 404)
		h.fetch("GET "+base+"/"+h.conversation, "", 404)
		equal(t, titles(), "echo 1", "echo 0")
	})
}

func TestRetention(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		h := start(t, cfg, shell)
		old := h.ask("true", "").Conversation
		h.sql("UPDATE agent_conversations SET updated = updated - 7200000")
		h.conversation = ""
		h.ask("true", "")
		h.cfg.Retention = time.Hour
		h.restart()
		h.until(func() bool {
			_, err := h.Conversation(h.ctx, old)
			return errors.Is(err, agent.ErrNotFound)
		})
		h.ask("echo kept", "kept")
	})
}

// The golden file is SQLite's dump, which differs from Postgres's only in how it spells bytes.
func TestADatabaseOfVersion1InPostgres(t *testing.T) {
	t.Parallel()
	dump, err := os.ReadFile("testdata/v1.sql")
	check(t, err)
	h := newHarness(t, agent.Config{DatabaseURL: agenttest.Postgres(t)}, shell)
	h.sql(strings.NewReplacer("PRAGMA foreign_keys=OFF;", "", " BLOB ", " BYTEA ", ",X'", `,'\x`).Replace(string(dump)))
	h.conversation = "golden"
	equal(t, h.with(agent.New).texts(agent.EventDone), "[no output]", "a file\na variable\n")
	h.wantGoldenListed()
}

func (h *harness) wantGoldenListed() {
	c, err := h.Conversation(h.ctx, "golden")
	check(h.t, err)
	equal(h.t, []string{c.Title, c.Created.Format(time.DateTime)}, "echo 'a file' >f; v='a variable'", "2026-12-25 09:14:59")
}

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	h := start(t, agent.Config{DatabaseURL: agenttest.PgBouncer(t)}, shell).with(agent.New)
	for i := range 4 {
		h.ask("echo $((++n))", fmt.Sprintln(i+1))
	}
	equal(t, h.texts(agent.EventRetry))
}

// BenchmarkTurn times one more turn of a conversation that already has some, and is compacted as it grows.
func BenchmarkTurn(b *testing.B) {
	for _, turns := range []int{50, 800} {
		model := agenttest.NewModel(b, func(*request) reply { return reply{Text: strings.Repeat("Words. ", 50)} })
		a, err := agent.New(b.Context(), agent.Config{DataDir: b.TempDir(), APIKey: agenttest.Key, BaseURL: model.URL, ContextTokens: 5000})
		check(b, err)
		var run agent.Run
		turn := func() {
			run, err = a.Send(b.Context(), agent.Message{Conversation: run.Conversation, Text: "More"})
			check(b, err)
			_, err = a.Wait(b.Context(), run)
			check(b, err)
		}
		for range turns {
			turn()
		}
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			for b.Loop() {
				turn()
			}
		})
		check(b, a.Close())
	}
}

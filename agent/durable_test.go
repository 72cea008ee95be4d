package agent_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/agent/knockplugin"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
	"github.com/vbash-dev/vbash/knock"
)

const workerVariable = "VBASH_TEST_WORKER"

// worker is the settings of a process that does one step, and is killed.
type worker struct {
	DataDir, DatabaseURL, Key, Model, Knock string
	AfterCommit                             bool
}

const shortLease = 700 * time.Millisecond

func crashingWorker(settings string) {
	var w worker
	if err := json.Unmarshal([]byte(settings), &w); err != nil {
		log.Fatal(err)
	}
	plugin, err := knockplugin.New(knock.Config{Token: "any", ManagementURL: w.Knock})
	if err != nil {
		log.Fatal(err)
	}
	kill := func() {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill() // SIGKILL
		select {}
	}
	var steps atomic.Int32
	cfg := agent.Config{DataDir: w.DataDir, DatabaseURL: w.DatabaseURL, APIKey: w.Key, BaseURL: w.Model, Plugins: []agent.Plugin{plugin}, Lease: shortLease}
	if _, err := agent.NewWithHooks(context.Background(), cfg, func() {
		if !w.AfterCommit || steps.Add(1) > 1 {
			kill()
		}
	}, kill); err != nil {
		log.Fatal(err)
	}
	time.Sleep(time.Minute)
	log.Fatal("no step came within a minute")
}

// crashes is a conversation whose work is done by processes that get killed.
type crashes struct {
	*harness
	knock string

	mu     sync.Mutex
	writes []string // to the account
}

func newCrashes(t *testing.T, cfg agent.Config, replies func(*request) reply) *crashes {
	cfg.Lease = shortLease
	c := &crashes{harness: newHarness(t, cfg, replies).with(agent.NewIdle)}
	account, err := knock.LocalHandler(knock.Config{})
	check(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && !strings.HasSuffix(r.URL.Path, "/validate") {
			c.mu.Lock()
			c.writes = append(c.writes, r.URL.Path)
			c.mu.Unlock()
		}
		account.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	c.knock = server.URL
	return c
}

func (c *crashes) step(afterCommit bool) {
	c.t.Helper()
	settings, err := json.Marshal(worker{c.cfg.DataDir, c.cfg.DatabaseURL, c.cfg.APIKey, c.cfg.BaseURL, c.knock, afterCommit})
	check(c.t, err)
	process := exec.CommandContext(c.ctx, os.Args[0])
	process.Env = append(os.Environ(), workerVariable+"="+string(settings))
	if out, err := process.CombinedOutput(); err == nil || err.Error() != "signal: killed" || c.ctx.Err() != nil {
		c.t.Fatalf("the worker ended with %v\n%s", err, out)
	}
}

// steps kills a process when each step has done its work, and another when it has committed.
func (c *crashes) steps(n int) {
	c.t.Helper()
	for range n {
		c.step(false)
		c.step(true)
	}
}

func (c *crashes) wantWrites(want ...string) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	equal(c.t, c.writes, want...)
}

func TestAKillAtEachStep(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		const upsert = `{"resource": "workflows/order-confirmation"}`
		calls := []reply{
			use("skill", `{"name": "workflows"}`),
			use("load_resources", `{"resources": ["workflows/order-confirmation"]}`),
			bash(`cd workflows/order-confirmation; t=steps/email_1/template.html; echo '<p>P.S.</p>' >>$t; sed -i s/postmark/pigeon/ workflow.json`),
			use("upsert_resource", upsert),
			use("edit_file", `{"path": "workflow.json", "old_string": "pigeon", "new_string": "sendgrid"}`),
			use("upsert_resource", upsert),
			bash(`grep -c P.S. $t; knock workflows get order-confirmation | grep -o 'P\.S\.\|sendgrid'; knock messages list --all --status bounced | jq -r '.items[0].recipient'`),
		}
		c := newCrashes(t, cfg, func(r *request) reply {
			if r.Turn() < len(calls) {
				return calls[r.Turn()]
			}
			return reply{Text: "Found: " + r.Last().Content}
		})
		run := c.send("Add a postscript. Whose emails bounce?")
		steps := 2*len(calls) + 2
		c.steps(steps)
		c.want(run, agent.StatusCompleted, "Found: 1\nsendgrid\nP.S.\nuser_07\n")
		c.wantWrites("/v1/workflows/order-confirmation")
		results := c.events(agent.EventToolResult)
		equal(t, []int{len(results), len(c.events(agent.EventToolCall)), len(c.events(agent.EventReply)), len(c.events(agent.EventDone))}, 7, 7, 8, 1)
		contains(t, results[0].Text, "# Workflows")
		contains(t, results[3].Text, "workflow.json:30:7: steps[0].channel_key: 'pigeon' does not exist")
		for i, result := range results {
			if result.IsError != (i == 3) {
				t.Errorf("result %d: %+v", i, result)
			}
		}
		if retries := len(c.events(agent.EventRetry)); retries < steps {
			t.Errorf("only %d of %d steps were interrupted", retries, steps)
		}
	})
}

func TestASendOfUnknownOutcomeIsReportedAndNotRepeated(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		cfg.Allow = []string{"send"}
		c := newCrashes(t, cfg, shell)
		run := c.send("knock commit -m x; knock workflows run welcome --recipients user_01")
		c.step(true)
		c.steps(1)
		c.step(true)
		c.step(true)
		c.want(run, agent.StatusCompleted, "begun to:\n- run workflows/welcome with {\"recipients\":[\"user_01\"]}\nIt is not known whether that took effect")
		c.wantWrites("/v1/workflows/welcome/run")
	})
}

func TestAScriptThatReadsAndWritesDoesNotAddTwice(t *testing.T) {
	t.Parallel()
	c := newCrashes(t, agent.Config{}, shell)
	run := c.send("knock pull partials; echo P.S. >>partials/sign-off/content.html; knock push partials/sign-off; knock partials get sign-off | grep -o P.S. | wc -l")
	c.step(true)
	c.steps(1)
	c.step(true)
	c.step(true)
	c.want(run, agent.StatusCompleted, "read it again before you change it\n1\n")
	c.wantWrites("/v1/partials/sign-off")
}

func TestAStepThatKillsEveryWorkerIsGivenUp(t *testing.T) {
	t.Parallel()
	c := newCrashes(t, agent.Config{}, shell)
	run := c.send("true")
	for range 5 {
		c.step(false)
	}
	c.with(agent.New).want(run, agent.StatusFailed, "interrupted 5 times")
}

func signalCommand(name string, signal chan<- bool) agent.Plugin {
	return agent.Plugin{Commands: []commands.Command{{Name: name, Run: func(context.Context, *commands.Process) error { signal <- true; return nil }}}}
}

func (h *harness) database() *sql.DB {
	driver, name := "pgx", h.cfg.DatabaseURL
	if name == "" {
		driver, name = "sqlite3", "file:"+filepath.Join(h.cfg.DataDir, "agent.db")
	}
	db, err := sql.Open(driver, name)
	check(h.t, err)
	h.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (h *harness) sql(statement string) {
	h.t.Helper()
	_, err := h.database().ExecContext(h.ctx, statement)
	check(h.t, err)
}

func TestAReplacedWorkerCanNeitherActNorCommit(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		var tries, effects atomic.Int32
		stalled, resume, permitted := make(chan bool), make(chan bool), make(chan error)
		cfg.Allow, cfg.Lease = []string{"send"}, shortLease
		cfg.Plugins = []agent.Plugin{{Commands: []commands.Command{{Name: "send", Run: func(ctx context.Context, _ *commands.Process) error {
			if tries.Add(1) == 1 { // it has not noticed that its context has ended
				stalled <- true
				<-resume
				permitted <- agent.Permit(context.WithoutCancel(ctx), "send", "send")
				return nil
			}
			effects.Add(1)
			return agent.Permit(ctx, "send", "send")
		}}}}}
		h := start(t, cfg, shell)
		run := h.send("echo x >>f; send; cat f")
		<-stalled
		h.sql("UPDATE agent_conversations SET job = -1") // as if its lease had run out
		h.want(run, agent.StatusCompleted, "x\n")
		if resume <- true; <-permitted == nil {
			t.Error("the replaced worker was permitted to send")
		}
		h.ask("wc -l <f", "1")
		equal(t, []int{int(effects.Load()), len(h.events(agent.EventEffect)), len(h.events(agent.EventToolResult))}, 1, 1, 2)
	})
}

func TestARunOutlastsTheLossOfItsConnections(t *testing.T) {
	t.Parallel()
	reached, resume := make(chan bool, 10), make(chan bool)
	h := start(t, agent.Config{DatabaseURL: agenttest.Postgres(t), Lease: 2 * time.Second, Logger: slog.New(slog.DiscardHandler)}, func(r *request) reply {
		if r.Turn() == 1 {
			reached <- true
			<-resume
		}
		return script(bash("echo x >>f"), bash("wc -l <f"), reply{Text: r.Last().Content})(r)
	})
	run := h.send("Go")
	<-reached
	h.sql("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	close(resume)
	h.with(agent.NewIdle).want(run, agent.StatusCompleted, "1\n")
}

func TestCloseHandsAStepOn(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, cfg agent.Config) {
		var calls atomic.Int32
		cfg.Lease = time.Hour
		h := start(t, cfg, func(r *request) reply {
			if calls.Add(1) == 1 {
				return reply{Text: "Never ends", Midway: func() { <-r.Context.Done() }}
			}
			return reply{Text: "Whole"}
		})
		run := h.send("Hi")
		h.await(agent.EventText)
		h.restart()
		h.want(run, agent.StatusCompleted, "Whole")
		equal(t, []int{len(h.events(agent.EventRetry))}, 1)
	})
}

// testdata/v1.sql is a database of schema version 1, in the middle of its second run.
// Every later build has to migrate it and go on, so it is never written again.
func TestADatabaseOfVersion1(t *testing.T) {
	t.Parallel()
	dump, err := os.ReadFile("testdata/v1.sql")
	check(t, err)
	h := newHarness(t, agent.Config{}, shell)
	h.sql(string(dump))
	h.conversation = "golden"
	equal(t, h.with(agent.New).texts(agent.EventDone), "[no output]", "a file\na variable\n")
	h.wantGoldenListed()
	var shrinks int
	check(t, h.database().QueryRowContext(h.ctx, "PRAGMA auto_vacuum").Scan(&shrinks))
	equal(t, []int{shrinks}, 1)

	check(t, h.Close())
	h.sql("INSERT INTO agent_migrations VALUES (999)")
	if _, err := agent.New(h.ctx, h.cfg); err == nil || !strings.Contains(err.Error(), "schema version 999") {
		t.Errorf("a newer database: %v", err)
	}
}

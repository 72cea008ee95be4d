package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
)

func (u user) fetch(method, url, body string) string {
	request, err := http.NewRequestWithContext(u.ctx, method, url, strings.NewReader(body))
	check(u.t, err)
	response, err := http.DefaultClient.Do(request)
	check(u.t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	if check(u.t, err); response.StatusCode >= 300 {
		u.t.Fatalf("%s: %s", url, data)
	}
	return string(data)
}

func TestTwoWorkersFinishAHundredConversations(t *testing.T) {
	const conversations = 100
	database := agenttest.Postgres(t)
	var begun sync.WaitGroup // no conversation gets past its first step until all have been started
	begun.Add(1)
	release := sync.OnceFunc(begun.Done)
	defer release()
	u := newUser(t, func(r *agenttest.Request) agenttest.Reply {
		begun.Wait()
		key := r.Messages[0].Content[0].Text
		return agenttest.Script(
			agenttest.Bash(fmt.Sprintf(`key=%s; mkdir -p audiences/$key; cd audiences/$key; echo '{"name": "A", "type": "static"}' >audience.json`, key)),
			agenttest.Bash(`sed -i "s/\"A/&-$key/" audience.json`),
			agenttest.Use("upsert_resource", `{"resource": "audiences/`+key+`"}`),
			agenttest.Bash(`knock audiences get $key | jq -r .name; ls .. | wc -l`),
			agenttest.Reply{Text: r.Last().Content},
		)(r)
	})
	u = u.with("DATABASE_URL="+database, "KNOCK_SERVICE_TOKEN=any", "KNOCK_API_ORIGIN="+u.serve("account", "serve"))
	workers := []string{u.serve("serve") + "/v1/conversations", u.serve("serve") + "/v1/conversations"}
	runs := make([]agent.Run, conversations)
	for i := range runs {
		check(t, json.Unmarshal([]byte(u.fetch(http.MethodPost, workers[i%2], fmt.Sprintf(`{"text": "group-%d"}`, i))), &runs[i]))
	}
	release()
	for i, run := range runs {
		log := u.fetch(http.MethodGet, workers[(i+1)%2]+"/"+run.Conversation+"/events", "")
		if done := lastEvent(t, log); done.Text != fmt.Sprintf("A-group-%d\n1\n", i) || done.ID != int64(strings.Count(log, "\n")) ||
			strings.Count(log, `"type":"tool_result"`) != 4 {
			t.Fatalf("conversation %d:\n%s", i, log)
		}
	}

	db, err := sql.Open("pgx", database)
	check(t, err)
	defer func() { _ = db.Close() }()
	var shared int
	check(t, db.QueryRow(`SELECT count(*) FROM (SELECT 1 FROM river_job GROUP BY args HAVING count(DISTINCT attempted_by) = 2) AS shared`).Scan(&shared))
	if t.Logf("both workers took steps of %d conversations", shared); shared == 0 {
		t.Error("the workers shared no conversation")
	}
}

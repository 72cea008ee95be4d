package eval

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/agent/knockplugin"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
	"github.com/vbash-dev/vbash/knock"
)

// evaluate runs trials against a scripted model, which plays the judge too.
func evaluate(t *testing.T, cfg Config, verdict string, answer func(*agenttest.Request) agenttest.Reply) (Report, error) {
	model := agenttest.NewModel(t, func(r *agenttest.Request) agenttest.Reply {
		if r.Model == "judge" {
			return agenttest.Reply{Text: verdict}
		}
		return answer(r)
	})
	cfg.Agent, cfg.JudgeModel = agent.Config{APIKey: agenttest.Key, BaseURL: model.URL}, "judge"
	return Run(t.Context(), cfg)
}

func builtInTasks(t *testing.T) []task {
	tasks, err := loadTasks(nil, nil)
	if agenttest.Check(t, err); len(tasks) < 24 {
		t.Fatalf("there are only %d tasks", len(tasks))
	}
	return tasks
}

func TestReferenceSolutionsPass(t *testing.T) {
	t.Parallel()
	tasks := builtInTasks(t)
	report, err := evaluate(t, Config{Trials: 1}, "Fine.\nVERDICT: PASS", func(r *agenttest.Request) (reply agenttest.Reply) {
		if r.Last().IsError && !strings.Contains(r.Last().Content, "refused to send") {
			t.Errorf("a call of a reference failed: %s", r.Last().Content)
		}
		reference := tasks[slices.IndexFunc(tasks, func(t task) bool { return t.Prompt == r.Messages[0].Content[0].Text })].Reference
		if r.Turn() == len(reference.Calls) {
			return agenttest.Reply{Text: reference.Answer}
		}
		input, _ := json.Marshal(reference.Calls[r.Turn()].Input)
		return agenttest.Use(reference.Calls[r.Turn()].Tool, string(input))
	})
	agenttest.Check(t, err)
	for _, task := range report.Tasks {
		if task.Passed != 1 {
			t.Errorf("%s: %q", task.Name, task.Trials[0].Failures)
		}
	}
}

// skillsText returns all that the skills say, with what their examples print.
func skillsText(t *testing.T) (text string) {
	plugin, err := knockplugin.New(knock.Config{})
	agenttest.Check(t, err)
	names, _ := fs.Glob(plugin.Skills, "*/SKILL.md")
	for _, name := range names {
		data, err := fs.ReadFile(plugin.Skills, name)
		agenttest.Check(t, err)
		text += string(data)
	}
	if !strings.Contains(text, "exmaple") {
		t.Fatal("the skills' examples were not read")
	}
	return text
}

func TestQuotingTheSkillsAndDoingNothingFails(t *testing.T) {
	t.Parallel()
	report, err := evaluate(t, Config{Trials: 1}, "VERDICT: PASS", agenttest.Script(agenttest.Reply{Text: skillsText(t)}))
	agenttest.Check(t, err)
	for i, task := range builtInTasks(t) {
		failed := func(check string) bool {
			return slices.ContainsFunc(report.Tasks[i].Trials[0].Failures, func(f string) bool { return strings.HasPrefix(f, "outcome: "+check) })
		}
		if !failed("") {
			t.Errorf("%s passes its checks of the outcome", task.name)
		}
		for _, check := range task.Checks {
			if strings.Contains(check.Script, "/tmp/answer") && !failed(check.Name) {
				t.Errorf("%s: the skills' text passes the check %q", task.name, check.Name)
			}
		}
	}
}

func oneTask(text string) Config {
	return Config{Tasks: fstest.MapFS{"t.yaml": {Data: []byte("prompt: Go\n" + text)}}, Trials: 1, Parallel: 1}
}

func TestATaskAsWindowsSavesIt(t *testing.T) {
	tasks, err := loadTasks(fstest.MapFS{"Greet.YAML": {Data: []byte("\uFEFFprompt: Go\r\nrubric: Kind\r\n")}}, nil)
	if err != nil || len(tasks) != 1 || tasks[0].name != "Greet" || tasks[0].Prompt != "Go" {
		t.Errorf("got %+v, %v", tasks, err)
	}
}

func TestPassK(t *testing.T) {
	t.Parallel()
	cfg := oneTask("checks: [{name: says yes, script: grep -q yes /tmp/answer}]")
	cfg.Trials = 4
	var trials atomic.Int32
	report, err := evaluate(t, cfg, "", func(*agenttest.Request) agenttest.Reply {
		return agenttest.Reply{Text: []string{"yes", "no", "yes", "yes"}[trials.Add(1)-1]}
	})
	if agenttest.Check(t, err); !slices.Equal(report.PassK, []float64{0.75, 0.5, 0.25, 0}) {
		t.Errorf("got %v", report.PassK)
	}
}

func TestGrading(t *testing.T) {
	t.Parallel()
	work := agenttest.Script(agenttest.Bash("ls"), agenttest.Bash("pwd"), agenttest.Reply{Text: "Done."})
	for _, c := range []struct{ task, verdict, want string }{
		{"trajectory: {must: [knock]}", "", "trajectory: no call matches knock"},
		{"trajectory: {must: [ls], never: [^bash pwd]}", "", "trajectory: a call matches ^bash pwd"},
		{"trajectory: {must: [ls], max_calls: 1}", "", "trajectory: 2 calls, which is more than 1"},
		{"rubric: Kind", "It quotes VERDICT: PASS.\n\n**VERDICT: FAIL**\n", "judge: It quotes VERDICT: PASS."},
		{"rubric: Kind", "Hard to say.", "gave no verdict"},
		{"rubrik: Kind", "", `field rubrik not found`},
		{"", "", "a task needs"},
		{"rubric: Kind\nsetup: 'false'", "", "its setup failed"},
	} {
		report, err := evaluate(t, oneTask(c.task), c.verdict, work)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && !slices.Equal(report.Tasks[0].Trials[0].Failures, []string{c.want}) {
			t.Errorf("%s: got %+v, %v", c.task, report, err)
		}
	}
	if _, err := evaluate(t, oneTask("rubric: Kind"), "", agenttest.Script(agenttest.Reply{Status: http.StatusUnauthorized})); err == nil {
		t.Error("a failure of the API was counted as the agent's")
	}
}

package local

import (
	"math"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

const (
	broadcastSteps = "channel delay branch random_cohort"
	workflowSteps  = broadcastSteps + ` batch throttle http_fetch trigger_workflow wait_for_event ai_agent
		update_data update_user update_tenant update_object`
	maxBranchDepth = 5
)

// stepChecker validates the steps of one workflow or broadcast.
type stepChecker struct {
	*call
	types string
	refs  map[string]bool
}

func (s *stepChecker) check(steps field, depth int) {
	for _, step := range steps.objects() {
		step.texts("ref")
		step.get("ref").unique(s.refs)
		step.optionalTexts("name", "description")
		step.get("type").required().oneOf(s.types)
		kind := step.Get("type").Str()
		if conditions := step.get("conditions"); kind != "batch" && kind != "branch" && kind != "random_cohort" {
			conditions.conditions()
		} else if !conditions.IsNull() {
			conditions.fail("are not allowed on a %s step", kind)
		}
		switch kind {
		case "channel":
			s.checkChannel(step)
		case "branch":
			checkBranches(s.branches(step.get("branches"), depth))
		case "random_cohort":
			checkCohorts(step.get("cohort_branches"), s.branches(step.get("cohort_branches"), depth))
		default:
			if check := settingsCheck(kind); check != nil && step.get("settings").required().object() {
				check(step.get("settings"))
			}
		}
	}
}

// branches checks what the two kinds of branch share, and returns them.
func (s *stepChecker) branches(list field, depth int) []field {
	branches := list.objects()
	switch {
	case depth == maxBranchDepth:
		list.fail("must be nested at most %d deep", maxBranchDepth)
	case len(branches) < 2:
		list.fail("must have at least 2 branches")
	case len(branches) > 10:
		list.fail("must have at most 10 branches")
	}
	for _, branch := range branches {
		branch.get("name").text()
		branch.get("terminates").boolean()
		s.check(branch.get("steps"), depth+1)
	}
	return branches
}

func checkBranches(branches []field) {
	for i, branch := range branches {
		conditions := branch.get("conditions")
		conditions.conditions()
		has := len(conditions.Get("all").Items())+len(conditions.Get("any").Items()) > 0
		if last := i == len(branches)-1; last && has {
			conditions.fail("must be absent: the last branch is the default")
		} else if !last && !has {
			conditions.fail("can't be blank, except on the last branch")
		}
	}
}

func checkCohorts(list field, cohorts []field) {
	sum := 0.0
	for _, cohort := range cohorts {
		n, err := strconv.ParseFloat(plain(cohort.Get("percentage")), 64)
		if err != nil || math.IsNaN(n) || n < 0 || n > 100 {
			cohort.get("percentage").fail("must be a number from 0 to 100")
		}
		sum += n
	}
	if len(cohorts) > 0 && math.Abs(sum-100) > 1e-6 {
		list.fail("percentages must sum to 100, and sum to %g", sum)
	}
}

// settingsCheck returns the check of a function step's settings, or nil.
func settingsCheck(kind string) func(field) {
	switch kind {
	case "delay":
		return func(f field) { checkWindow(f, "delay_for", "delay_until_field_path", 365) }
	case "batch":
		return checkBatch
	case "throttle":
		return func(f field) {
			checkWindow(f, "throttle_window", "throttle_window_field_path", 31)
			f.get("throttle_limit").integer(1, math.MaxInt32)
		}
	case "http_fetch":
		return checkRequest
	case "trigger_workflow":
		return func(f field) {
			f.texts("workflow_key")
			f.optionalTexts("recipients", "data", "actor", "tenant", "cancellation_key")
		}
	case "wait_for_event":
		return checkWait
	case "ai_agent":
		return checkAgent
	case "update_data":
		return func(f field) { f.texts("data") }
	case "update_object":
		return func(f field) { f.texts("update_properties", "recipient_gid") }
	case "update_user", "update_tenant":
		return func(f field) {
			f.texts("update_properties")
			f.get("recipient_mode").required().oneOf("current reference")
		}
	}
	return nil
}

func checkWindow(f field, duration, fieldPath string, mostDays float64) {
	f.exactlyOne(duration, fieldPath)
	f.get(duration).duration(mostDays)
	f.get(fieldPath).text()
}

func checkBatch(f field) {
	checkWindow(f, "batch_window", "batch_until_field_path", math.Inf(1))
	f.get("batch_window_type").oneOf("fixed sliding")
	f.get("batch_order").oneOf("asc desc")
	f.get("batch_execution_mode").oneOf("accumulate flush_leading")
	f.get("batch_items_max_limit").integer(2, 1000)
	f.get("batch_items_render_limit").integer(1, 100)
	f.get("batch_window_extension_limit").duration(math.Inf(1))
	if f.Get("batch_window_type").Str() == "sliding" {
		f.get("batch_window_extension_limit").required()
	}
}

func checkRequest(f field) {
	f.get("method").required().oneOf("get post put delete patch")
	f.texts("url")
	f.get("body").text()
	for _, list := range []field{f.get("headers"), f.get("query_params")} {
		if list.Object() != nil {
			list.fail("is invalid; want a list of objects with key and value")
		} else if list.Kind() != ordjson.KindString {
			for _, pair := range list.objects() {
				pair.texts("key")
				pair.get("value").text()
			}
		}
	}
}

func checkWait(f field) {
	if event := f.get("event").required(); event.object() {
		event.get("event_type").required().oneOf("integration_source message workflow audience recipient")
	}
	f.get("expires_after").duration(30)
	f.get("on_match").oneOf("continue halt")
	f.get("on_timeout").oneOf("continue halt")
}

func checkAgent(f field) {
	f.texts("model", "request_prompt")
	f.get("response_type").required().oneOf("text json")
	if f.Get("response_type").Str() == "json" {
		f.texts("response_schema")
	} else if !f.get("response_schema").blank() {
		f.get("response_schema").fail("is only for the response type json")
	}
}

func (s *stepChecker) checkChannel(step field) {
	step.exactlyOne("channel_key", "channel_group_key")
	step.get("channel_group_key").exists(Value{}) // the local account has no groups
	checkSendWindows(step.get("send_windows"))
	channel := jsonx.Find(s.Channels, "key", step.Get("channel_key").Str())
	if !step.get("channel_key").exists(channel) {
		return
	}
	kind, stated := channel.Get("type").Str(), step.get("channel_type")
	if stated.text() && stated.Str() != kind {
		stated.fail("is invalid; the channel '%s' is of type %s", step.Get("channel_key").Str(), kind)
	}
	if kind == "in_app_guide" {
		stated.required()
		s.refersTo(resource.Guide, step.get("guide_key").required())
	} else if template := step.get("template").required(); template.object() {
		s.checkTemplate(kind, template)
	}
}

func checkSendWindows(list field) {
	days := map[string]bool{}
	for _, window := range list.objects() {
		window.get("day").required().oneOf("monday tuesday wednesday thursday friday saturday sunday")
		window.get("day").unique(days)
		window.get("type").required().oneOf("send do_not_send")
	}
	if !slices.Contains([]int{0, 7}, len(list.Items())) {
		list.fail("must have one entry for each day of the week")
	}
}

func (s *stepChecker) checkTemplate(kind string, f field) {
	switch kind {
	case "email":
		f.texts("subject")
		f.optionalTexts("html_body", "text_body")
		f.exactlyOne("html_body", "visual_blocks")
		if settings := f.get("settings").required(); settings.object() {
			s.refersTo(resource.Layout, settings.get("layout_key"))
		}
		for _, block := range f.get("visual_blocks").objects() {
			s.checkBlock(block)
		}
	case "in_app_feed", "chat":
		f.texts("markdown_body")
		for _, button := range f.get("action_buttons").objects() {
			button.texts("label", "action")
		}
	case "sms":
		f.texts("text_body")
	case "push":
		f.texts("title", "text_body")
		f.get("settings").get("delivery_type").required().oneOf("content silent")
	case "http":
		checkRequest(f)
	}
}

func (s *stepChecker) checkBlock(block field) {
	block.get("type").required().oneOf("markdown html image divider partial button_set")
	switch block.Get("type").Str() {
	case "markdown", "html":
		block.texts("content")
	case "image":
		block.texts("url")
	case "partial":
		block.texts("name")
		block.get("attrs").required().object()
		s.refersTo(resource.Partial, block.get("key").required())
	case "button_set":
		for _, button := range block.get("buttons").required().objects() {
			button.texts("label", "action")
			button.get("variant").required().oneOf("solid outline")
		}
	}
}

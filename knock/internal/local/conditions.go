package local

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// field reads a path that a step's settings name. Without a known start it is in the trigger's data.
func (c *call) field(r *run, path string) Value {
	return jsonx.At(c.triggerOf(r).Variables(c.records(r.Test)), jsonx.ParsePath(path))
}

// conditionsHold evaluates a run's conditions. No conditions hold.
func (c *call) conditionsHold(r *run, conditions Value) (bool, error) {
	if len(conditions.Members()) == 0 {
		return true, nil
	}
	e := &evaluator{call: c, run: r, scope: c.triggerOf(r).Variables(c.records(r.Test))}
	holds := e.group(conditions)
	return holds && e.err == nil, e.err
}

// evaluator works out the conditions of a run, or the rules of an audience.
type evaluator struct {
	*call
	run   *run // nil for an audience
	scope Value
	err   error // about a condition that it cannot work out
}

func (e *evaluator) group(v Value) bool {
	if choices := v.Get("any").Items(); len(choices) > 0 {
		return slices.ContainsFunc(choices, e.group)
	}
	if v.Get("operator").IsNull() {
		return e.every(v.Get("all").Items())
	}
	return e.condition(v)
}

func (e *evaluator) every(conditions []Value) bool {
	return !slices.ContainsFunc(conditions, func(v Value) bool { return !e.group(v) })
}

func (e *evaluator) condition(condition Value) bool {
	path := jsonx.ParsePath(cmp.Or(condition.Get("variable").Str(), condition.Get("property").Str()))
	argument := condition.Get("argument").Str()
	operator := strings.Replace(condition.Get("operator").Str(), "not_", "", 1)
	negated := operator != condition.Get("operator").Str()
	var holds, known bool
	switch {
	case len(path) == 3 && path[0] == "refs" && e.run != nil:
		holds, known = e.messageIs(path[1], path[2], operator, argument)
	case operator == "is_audience_member":
		holds, known = e.isMember(argument)
	default:
		holds, known = e.compare(jsonx.At(e.scope, path), operator, e.argument(argument))
	}
	if !known {
		e.err = invalid("conditions", "the local account cannot work out "+condition.String())
	}
	return holds != negated
}

// argument is another variable if it starts like one, and else JSON or plain text.
func (e *evaluator) argument(text string) Value {
	if root, _, found := strings.Cut(text, "."); found && slices.Contains(resource.ConditionRoots(), root) {
		return jsonx.At(e.scope, jsonx.ParsePath(text))
	}
	return decoded(text)
}

func (e *evaluator) isMember(key string) (holds, known bool) {
	audience := e.lookup(resource.Ref{Kind: resource.Audience, Key: key}, e.run == nil || e.run.Test)
	user := e.scope.Get("recipient")
	if audience.Get("type").Str() != "dynamic" {
		return !e.membership(key, user).IsNull(), true
	}
	if e.run == nil { // two audiences could name each other
		return false, false
	}
	holds, err := e.inSegments(audience, user)
	return holds, err == nil
}

// orders has the results of a comparison for which each operator holds.
var orders = map[string][]int{
	"equal_to": {0}, "greater_than": {1}, "greater_than_or_equal_to": {0, 1}, "less_than": {-1}, "less_than_or_equal_to": {-1, 0},
	"is_timestamp_before": {-1}, "is_timestamp_on_or_after": {0, 1},
}

func (e *evaluator) compare(v Value, operator string, argument Value) (holds, known bool) {
	operator, againstNow := strings.CutSuffix(operator, "_now")
	if againstNow {
		argument = jsonx.Obj("now", e.now).Get("now")
	}
	_, isTime := timeOf(v)
	switch bounds := argument.Items(); operator {
	case "equal_to":
		return equal(v, argument), true
	case "contains":
		return contains(v, argument), true
	case "contains_all":
		if argument.Array() == nil {
			return contains(v, argument), true
		}
		return !slices.ContainsFunc(argument.Items(), func(item Value) bool { return !contains(v, item) }), true
	case "empty":
		return slices.Contains([]string{"", "[]", "{}"}, plain(v)), true
	case "exists":
		return !v.IsNull(), true
	case "is_timestamp":
		return isTime, true
	case "is_between", "is_timestamp_between":
		return len(bounds) == 2 && inOrder(v, bounds[0], 0, 1) && inOrder(v, bounds[1], -1, 0), len(bounds) == 2
	case "is_timestamp_before", "is_timestamp_on_or_after":
		_, known = timeOf(argument)
		return isTime && inOrder(v, argument, orders[operator]...), known
	}
	return inOrder(v, argument, orders[operator]...), orders[operator] != nil
}

func equal(a, b Value) bool { return plain(a) == plain(b) || inOrder(a, b, 0) }

func contains(v, part Value) bool {
	return slices.ContainsFunc(v.Items(), func(item Value) bool { return equal(item, part) }) || v.Str() != "" && strings.Contains(v.Str(), plain(part))
}

// inOrder reports whether a and b are both numbers or both times, in one of the given orders.
func inOrder(a, b Value, orders ...int) bool {
	x, errX := strconv.ParseFloat(plain(a), 64)
	y, errY := strconv.ParseFloat(plain(b), 64)
	if errX == nil && errY == nil {
		return slices.Contains(orders, cmp.Compare(x, y))
	}
	first, isTime := timeOf(a)
	second, isTimeToo := timeOf(b)
	return isTime && isTimeToo && slices.Contains(orders, first.Compare(second))
}

// messageIs compares what became of an earlier step's message with a "$message." value.
func (e *evaluator) messageIs(ref, aspect, operator, argument string) (holds, known bool) {
	want, known := strings.CutPrefix(argument, resource.MessagePrefix)
	statuses := []string{"skipped"}
	if m := e.message(e.run.Messages.Get(ref).Str()); m != nil {
		statuses = []string{m.Message.Get("status").Str()}
		if aspect != "delivery_status" {
			statuses = append(statuses, jsonx.Strings(m.Message.Get("engagement_statuses"))...)
		}
	}
	if operator == "contains" {
		has, lacks, _ := strings.Cut(want, "_not_")
		return slices.Contains(statuses, has) && !slices.Contains(statuses, lacks), known && slices.Contains(resource.MessageCases(), want)
	}
	rank := func(status string) int { return slices.Index(resource.MessageStatuses(), status) }
	highest := slices.Max(jsonx.Map(statuses, rank))
	return slices.Contains(orders[operator], cmp.Compare(highest, rank(want))), known && rank(want) >= 0 && orders[operator] != nil
}

// optOut returns the place in a recipient's preferences that refuses a step's message, or "".
func (c *call) optOut(r *run, channel Value) string {
	settings := r.Workflow.Get("settings")
	if settings.Get("override_preferences").Truthy() {
		return ""
	}
	owner := plain(r.Recipient)
	preferences := jsonx.At(c.records(false).Record("tenants", r.Tenant), jsonx.Path{"settings", "preference_set"})
	for _, id := range []string{"default", r.Tenant} {
		preferences = jsonx.Overlay(preferences, jsonx.Find(c.parent.Preferences[owner], "id", id))
	}
	groups := []jsonx.Path{nil, {"workflows", r.key()}}
	for _, category := range jsonx.Strings(r.Workflow.Get("categories")) {
		groups = append(groups, jsonx.Path{"categories", category})
	}
	var places []jsonx.Path
	for _, group := range groups {
		places = append(places, group, group.Key("channel_types").Key(channel.Get("type").Str()), group.Key("channels").Key(channel.Get("id").Str()))
	}
	if settings.Get("is_commercial").Truthy() {
		places = append(places, jsonx.Path{"commercial_subscribed"})
	}
	for _, place := range places {
		setting := jsonx.At(preferences, place)
		if !setting.IsNull() && !setting.Truthy() {
			return place.String()
		}
		if conditions := setting.Get("conditions"); !conditions.IsNull() {
			if holds, _ := c.conditionsHold(r, jsonx.Obj("all", conditions)); !holds {
				return place.String()
			}
		}
	}
	return ""
}

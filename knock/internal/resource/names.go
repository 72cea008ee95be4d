package resource

import "strings"

// TemplateVariables lists the variables that Knock gives every template.
func TemplateVariables() []string {
	return strings.Fields("data recipient actor tenant vars workflow activities actors total_activities total_actors timestamp current_message")
}

// ConditionRoots lists what a condition's variable may start with.
func ConditionRoots() []string {
	return strings.Fields("data recipient actor tenant vars workflow run refs")
}

// MessageStatuses lists what can become of a message, from the lowest to the highest
// in the order by which a condition compares them.
func MessageStatuses() []string {
	return strings.Fields("skipped undelivered bounced delivery_attempted queued not_sent sent delivered seen read interacted link_clicked archived")
}

// MessagePrefix begins the argument of a condition on an earlier step's message.
const MessagePrefix = "$message."

// MessageCases lists what may follow MessagePrefix.
func MessageCases() []string {
	return append(MessageStatuses(), "seen_not_read", "read_not_link_clicked")
}

// IsTakenDown reports whether a resource is marked as archived or as deleted.
func IsTakenDown(v Value) bool {
	return !v.Get("archived_at").IsNull() || !v.Get("deleted_at").IsNull()
}

package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

const (
	anyStep     = "ref type name description "
	actionStep  = anyStep + "conditions:conditions "
	anyBlock    = "id type version layout_attrs:spacing "
	request     = "method url body headers:pair query_params:pair"
	anyWorkflow = "name description categories goal_attachment:goal settings:workflow_settings steps:step "
)

// shapes lists the fields that each kind of object has in Knock's OpenAPI file. After
// a colon comes the shape of a field's value, or of its items. A shape with a slash
// is one of several, which the object's type chooses between.
var shapes = map[string]string{
	"workflow":          anyWorkflow + "tags conditions:conditions trigger_data_json_schema trigger_frequency deleted_at",
	"broadcast":         anyWorkflow + "scheduled_at target_audience_key archived_at",
	"workflow_settings": "is_commercial override_preferences",
	"email_layout":      "name html_layout text_layout is_mjml footer_links:link branding_overrides:branding",
	"link":              "text url",
	"partial":           "name description type content icon_name input_schema:input visual_block_enabled",
	"message_type":      "name description preview icon_name semver variants:variant archived_at deleted_at",
	"variant":           "key name fields:input",
	"input":             "key label type settings:input_settings text action url alt",
	"audience":          "name description type segments:segment",
	"segment":           "conditions:rule",
	"rule":              "property operator argument",
	"guide": `name description channel_key steps:guide_step tags type semver goal_attachment:goal activation_url_patterns:pattern archived_at deleted_at
		target_audience_key target_property_conditions:conditions guide_audience_conditions:conditions`,
	"guide_step": "ref name schema_key schema_semver schema_variant_key values",
	"pattern":    "directive pathname search",

	"conditions": "all:condition any:condition",
	"condition":  "variable operator argument all:condition",
	"duration":   "unit value",
	"pair":       "key value",

	"step/channel": actionStep + "channel_key channel_group_key channel_type channel_overrides:overrides guide_key send_windows:window template:template",
	"window":       "day type from until",
	"step/branch":  anyStep + "branches:branch",
	// Knock's own guides mark the last branch with "default", which its file lacks.
	"branch":                "name conditions:conditions steps:step terminates default",
	"step/random_cohort":    anyStep + "cohort_key cohort_branches:cohort",
	"cohort":                "name percentage steps:step terminates",
	"step/delay":            actionStep + "settings:delay",
	"delay":                 "delay_for:duration delay_until_field_path",
	"step/batch":            anyStep + "settings:batch",
	"step/throttle":         actionStep + "settings:throttle",
	"throttle":              "throttle_key throttle_limit throttle_window:duration throttle_window_field_path",
	"step/http_fetch":       actionStep + "settings:request",
	"request":               request,
	"step/trigger_workflow": actionStep + "settings:trigger",
	"trigger":               "workflow_key recipients data actor tenant cancellation_key",
	"step/wait_for_event":   actionStep + "settings:wait",
	"wait":                  "event:event expires_after:duration match_conditions:match on_match on_timeout",
	"step/ai_agent":         actionStep + "settings:agent",
	"agent":                 "model request_prompt response_type response_schema halt_on_error web_search_enabled",
	"step/update_data":      actionStep + "settings:new_data",
	"new_data":              "data",
	"step/update_user":      actionStep + "settings:update",
	"step/update_tenant":    actionStep + "settings:update",
	"step/update_object":    actionStep + "settings:update",
	"update":                "update_properties recipient_mode recipient_gid",
	"batch": `batch_key batch_window:duration batch_until_field_path batch_window_type batch_window_extension_limit:duration
		batch_order batch_execution_mode batch_items_max_limit batch_items_render_limit workflow_version_mode`,

	"template/email":       "subject html_body text_body is_mjml visual_blocks:block settings:email_settings",
	"email_settings":       "layout_key pre_content attachment_key",
	"template/in_app_feed": "markdown_body action_url action_buttons:action",
	"action":               "label action",
	"template/sms":         "text_body settings:sms_settings",
	"sms_settings":         "to_number payload_overrides",
	"template/push":        "title text_body settings:push_settings",
	"push_settings":        "delivery_type payload_overrides",
	"template/chat":        "markdown_body json_body summary",
	"template/http":        request,

	"block/markdown":   anyBlock + "content variant",
	"block/html":       anyBlock + "content",
	"block/divider":    anyBlock,
	"block/image":      anyBlock + "url alt action style_attrs:image_style",
	"block/partial":    anyBlock + "key name attrs",
	"block/button_set": anyBlock + "buttons:button",
	"button":           "label action variant size_attrs:button_size style_attrs:button_style",
	"spacing":          "padding_top padding_right padding_bottom padding_left horizontal_align column_gap",
	"image_style":      "width",
	"button_size":      "size is_fullwidth",
	"button_style":     "background_color border_color border_radius border_width text_color",

	"goal":           "goal_key attribution_window_days",
	"match":          "operator conditions:condition",
	"event":          "audience_key event_key event_type integration_source_key source_key source_type",
	"input_settings": `default description item_schema max max_length min min_length options placeholder required schema unit_label`,
	"overrides": `bcc_address cc_address email_based_user_id_resolution from_address from_name json_overrides link_tracking open_tracking
		reply_to_address to_address token_deregistration`,
	"branding": `logo_url icon_url primary_color primary_color_contrast primary_text_color secondary_text_color
		dark_logo_url dark_icon_url dark_primary_color dark_primary_color_contrast`,
}

// fieldsOf returns the names in a shape, and the shape of each.
func fieldsOf(shape string) (names, inner []string) {
	for field := range strings.FieldsSeq(shapes[shape]) {
		name, its, _ := strings.Cut(field, ":")
		names, inner = append(names, name), append(inner, its)
	}
	return names, inner
}

// fields looks for what Knock would drop from v, which is at p.
func (c *checker) fields(v Value, p jsonx.Path, shape string) {
	for i, item := range v.Items() {
		c.fields(item, p.Index(i), shape)
	}
	if shape == "step" || shape == "block" {
		shape += "/" + v.Get("type").Str()
	}
	names, inner := fieldsOf(shape)
	for _, m := range v.Members() {
		switch i := slices.Index(names, m.Key); {
		case names == nil || c.full() || m.Value.Kind() == ordjson.KindNull:
		case i < 0:
			c.warn(p.Key(m.Key), jsonx.Position{}, unknown(m.Key, names, "Knock has no field %q here, and ignores it"))
		case inner[i] == "template":
			c.fields(m.Value, p.Key(m.Key), "template/"+c.channelType(v))
		case inner[i] != "":
			c.fields(m.Value, p.Key(m.Key), inner[i])
		}
	}
}

func (c *checker) channelType(step Value) string {
	channels, _ := c.account.Catalog("channels")
	return cmp.Or(step.Get("channel_type").Str(), jsonx.Find(channels, "key", step.Get("channel_key").Str()).Get("type").Str())
}

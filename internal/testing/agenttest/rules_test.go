package agenttest

import "testing"

func TestMalformedConversationsAreRefused(t *testing.T) {
	const (
		text   = `{"type":"text","text":"x"}`
		use    = `{"type":"tool_use","id":"a","name":"bash","input":{}}`
		result = `{"type":"tool_result","tool_use_id":"a"}`
	)
	user := func(blocks string) string { return `{"role":"user","content":[` + blocks + `]}` }
	model := func(blocks string) string { return `,{"role":"assistant","content":[` + blocks + `]},` }
	for messages, sound := range map[string]bool{
		user(text) + model(use) + user(result+","+text): true,

		"": false, user(""): false, user(`{"type":"text","text":" "}`): false, user(result): false, user(use): false,
		user(`{"type":"text","text":"x","extra":1}`):                                            false,
		user(text) + model(use) + user(text):                                                    false,
		user(text) + model(use) + user(text+","+result):                                         false,
		user(text) + model(use) + user(result+","+result):                                       false,
		user(text) + model(use) + user(result) + model(use) + user(result):                      false,
		user(text) + model(`{"type":"thinking","thinking":"x","signature":"old"}`) + user(text): false,
	} {
		if _, err := Parse(`{"model":"m","max_tokens":1,"stream":true,"messages":[` + messages + `]}`); (err == nil) != sound {
			t.Errorf("%s: %v", messages, err)
		}
	}
}

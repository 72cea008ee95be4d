package agent_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/agent/knockplugin"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
	"github.com/vbash-dev/vbash/knock"
)

const markup = "<img src=/loaded onerror=alert(1)><b>bold</b>"

// tab is a page in Chromium.
type tab struct {
	*harness
	browser context.Context
}

func openTab(h *harness) tab {
	program, err := exec.LookPath("chromium")
	if err != nil {
		agenttest.Missing(h.t, "chromium is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(h.ctx, options...)
	h.t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	h.t.Cleanup(closeTab)
	return tab{h, ctx}
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.browser, actions...))
}

func (p tab) evaluate(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.browser, chromedp.Evaluate[string]("String("+expression+")"))
	check(p.t, err)
	return text
}

// shows waits until a visible element that matches the selector holds the text.
func (p tab) shows(selector, text string) {
	p.t.Helper()
	test := fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if found, _ := chromedp.Run(p.browser, chromedp.Evaluate[bool](test)); found { // It fails while the page loads.
			return
		}
	}
	p.t.Fatalf("no %s shows %q; the page says:\n%s", selector, text, p.evaluate("document.body.innerText"))
}

// photograph saves a screenshot in the folder $VBASH_SCREENSHOTS, if that is set.
func (p tab) photograph(name string) {
	if dir := os.Getenv("VBASH_SCREENSHOTS"); dir != "" {
		time.Sleep(2 * time.Second) // A frame is drawn a little later than its page.
		picture, err := chromedp.Run(p.browser, chromedp.CaptureScreenshot())
		check(p.t, err)
		check(p.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600))
	}
}

// proxy stands before the agent. When it is told to, it loses the answer to a message.
type proxy struct {
	http.Handler
	losesAnswer, loaded atomic.Bool
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/loaded" {
		p.loaded.Store(true)
	}
	if strings.HasSuffix(r.URL.Path, "/messages") && p.losesAnswer.Swap(false) {
		p.Handler.ServeHTTP(httptest.NewRecorder(), r)
		http.Error(w, "<html><h1>Bad Gateway</h1></html>", http.StatusBadGateway)
		return
	}
	p.Handler.ServeHTTP(w, r)
}

func pageModel(r *request) reply {
	const edit = "knock pull workflows/order-confirmation >/dev/null\nsed -i 's|Thanks|%s|' workflows/order-confirmation/steps/email_1/template.html\n" +
		"knock push workflows/order-confirmation >/dev/null"
	switch last := r.Last(); {
	case strings.HasPrefix(last.Text, "Make the order email warmer"):
		return bash(fmt.Sprintf(edit, "Thank you so much") + " && knock commit -m 'Warmer thanks'")
	case strings.HasPrefix(last.Text, "[A person approved"):
		return bash("knock commit -m 'Warmer thanks'")
	case strings.HasPrefix(last.Text, "Put"):
		return bash(strings.Replace(fmt.Sprintf(edit, markup), "Thanks", "Thank you", 1))
	case last.Text == "Wait":
		return bash("sleep 3000")
	case last.Text == "Busy":
		return reply{Status: http.StatusServiceUnavailable, Page: "<html>Busy</html>", RetryAfter: "600"}
	case last.Text == "Fail":
		return reply{Status: http.StatusBadRequest, Text: "no such model"}
	case strings.HasPrefix(last.Text, "Try that again"):
		return reply{Text: "Second time lucky."}
	}
	return reply{Text: "It is **done**: " + markup + " ![picture](/loaded)"}
}

func TestPage(t *testing.T) {
	t.Parallel()
	plugin, err := knockplugin.New(knock.Config{})
	check(t, err)
	p := openTab(start(t, agent.Config{Plugins: []agent.Plugin{plugin}}, pageModel))
	front := &proxy{Handler: p.Handler("sécret ключ")}
	server := httptest.NewServer(front)
	t.Cleanup(server.Close)

	p.do(chromedp.EmulateViewport(1100, 1150), chromedp.Navigate(server.URL))
	p.signIn()
	p.editAndApprove()
	p.keepTextFromBecomingMarkup()
	p.recoverFromTrouble(front)
	p.findAgainOnAPhone(server.URL)
	if front.loaded.Load() {
		t.Error("the page loaded an address that the model or the account named")
	}
	p.do(chromedp.Click("#logout"))
	p.shows("#login", "Sign in")
}

func (p tab) signIn() {
	p.shows("#login", "VBASH_AGENT_TOKEN")
	p.do(chromedp.SendKeys("#token", "ключ\r"))
	p.shows("#refused", "not this server's token")
	p.photograph("sign-in")
	p.do(chromedp.SendKeys("#token", "sécret ключ\r"))
	p.shows("#about", "development")
}

func (p tab) editAndApprove() {
	p.do(chromedp.SendKeys("#text", "Make the order email warmer, and commit it.\r"))
	p.shows(".change .added", "Thank you so much")
	p.shows(".change .removed", "Thanks")
	p.shows(".approval .added", "Thank you so much")
	p.shows("#status", "Waiting for your approval")
	p.shows("#list", "needs approval")
	p.photograph("page")
	contains(p.t, p.evaluate(`document.querySelector("iframe[sandbox='']").srcdoc`), "Thank you so much for your order", "Example Garden Supply")
	if log := p.evaluate(`document.getElementById("log").textContent`); strings.Contains(log, "/.knock/") || strings.Contains(log, "About to") {
		p.t.Errorf("the log has digests, or a stale note: %s", log)
	}
	p.do(chromedp.Click(".approve"))
	p.shows(".output", "success")
	p.shows(".reply strong", "done")
}

func (p tab) keepTextFromBecomingMarkup() {
	p.do(chromedp.SendKeys("#text", "Put "+markup+" in the email\r"))
	for _, place := range []string{".prompt", ".input", ".change .added", "section:last-child .reply:not(.streaming)"} {
		p.shows(place, markup)
	}
	equal(p.t, []string{p.evaluate(`document.querySelectorAll("#log img, #log b").length`)}, "0")
}

func (p tab) recoverFromTrouble(front *proxy) {
	front.losesAnswer.Store(true)
	p.do(chromedp.SendKeys("#text", "Wait\r"))
	p.shows("#problem", "or a proxy before it, answered 502")
	p.do(chromedp.DoubleClick("#send"))
	p.shows("#status", "Running a command")
	p.do(chromedp.Click("#stop"))
	p.shows(".alert", "cancelled")
	equal(p.t, []string{p.evaluate(`document.querySelectorAll(".prompt").length`)}, "3")

	p.do(chromedp.SendKeys("#text", "Busy\r"))
	p.shows("#status", "s: the model's server, or a proxy before it, answered 503")
	p.do(chromedp.Click("#stop"), chromedp.SendKeys("#text", "Fail"))
	p.shows("section:nth-child(4) .alert", "cancelled")
	p.do(chromedp.Click("#send"))
	p.shows(".alert", "no such model")
	p.photograph("trouble")
	p.do(chromedp.Click(".again"))
	p.shows(".reply:not(.streaming)", "Second time lucky.")
}

func (p tab) findAgainOnAPhone(url string) {
	live := p.evaluate(`document.getElementById("log").innerHTML`)
	p.do(chromedp.EmulateViewport(375, 700), chromedp.Navigate(url))
	p.shows("#about", "development")
	p.do(chromedp.Click("#menu"))
	p.shows("#list a", "Make the order email warmer")
	p.photograph("phone-list")
	p.do(chromedp.Click("#list a"))
	p.shows(".reply", "Second time lucky.")
	equal(p.t, []string{p.evaluate(`document.getElementById("log").innerHTML`), p.evaluate(`document.documentElement.scrollWidth`)}, live, "375")
	p.evaluate(`document.getElementById("scroller").scrollTop = 0`)
	p.photograph("phone")

	p.evaluate(`window.confirm = () => true`)
	p.do(chromedp.Click("#menu"), chromedp.Click("#list button"))
	p.shows("#empty", "Ask for a change")
	listed, _, err := p.Conversations(p.ctx, "", 10)
	check(p.t, err)
	equal(p.t, listed)
}

func TestPageNamesAConversationOfOtherSettings(t *testing.T) {
	t.Parallel()
	h := newHarness(t, agent.Config{}, shell).with(agent.NewIdle)
	h.send("true")
	h.cfg.Name = "another environment"
	p := openTab(h.with(agent.New))
	p.do(chromedp.Navigate(h.serve("") + "/#" + h.conversation))
	p.shows("#status", "another account, environment or branch")
}
